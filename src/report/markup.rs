//! A user's text in XML.

use super::layout::printable;

/// Escapes text for an attribute or element. Characters that XML forbids become Rust escapes.
pub(super) fn escaped(text: &str) -> String {
    let escape = |letter| match letter {
        '&' => "&amp;".into(),
        '<' => "&lt;".into(),
        '>' => "&gt;".into(),
        '"' => "&quot;".into(),
        '\u{fffe}' | '\u{ffff}' => letter.escape_unicode().to_string(),
        _ => letter.to_string(),
    };
    printable(text).chars().map(escape).collect()
}
