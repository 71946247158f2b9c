//! A user's text in XML.

use super::layout::printable;

/// For an attribute or an element. What XML cannot hold even as a reference is spelt out.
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
