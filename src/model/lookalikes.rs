//! Names that differ, and print alike.

use std::collections::{HashMap, HashSet};

/// How many pairs are named.
const NAMED: usize = 5;

/// A warning about those of `names` that a reader could not tell apart. `what` is their
/// kind, in the plural.
pub(crate) fn lookalikes<'a>(
    what: &str,
    names: impl Iterator<Item = &'a str> + Clone,
) -> Option<String> {
    // Plain names are taken as they are, though `l` is much like `1`.
    let is_plain = |name: &str| {
        name.split(' ').all(|word| !word.is_empty() && word.bytes().all(|it| it.is_ascii_graphic()))
    };
    let mut unusual = HashMap::new();
    for name in names.clone().filter(|name| !is_plain(name)) {
        unusual.entry(as_printed(name)).or_insert(name);
    }
    let mut seen = HashSet::new();
    let mut pairs = names.take_while(|_| !unusual.is_empty()).filter_map(|name| {
        let other =
            unusual.get(&as_printed(name)).filter(|&&it| it != name && seen.insert(name))?;
        Some(format!("\"{}\" and \"{}\"", name.escape_default(), other.escape_default()))
    });
    let first = pairs.next()?;
    let mut others = Vec::from_iter(pairs.by_ref().take(NAMED - 1));
    others.extend(Some(pairs.count()).filter(|&more| more > 0).map(|more| format!("{more} more")));
    let others = if others.is_empty() {
        String::new()
    } else {
        format!(" (likewise {})", others.join("; "))
    };
    Some(format!(
        "the {what} {first} print alike{others}, and count as two; if they are one, spell it one way"
    ))
}

/// The skeleton of Unicode's UTS 39, without outer or repeated spaces or characters of no width.
fn as_printed(name: &str) -> String {
    let seen = name.replace(is_unseen, "");
    unicode_security::skeleton(&Vec::from_iter(seen.split_whitespace()).join(" ")).collect()
}

fn is_unseen(letter: char) -> bool {
    matches!(letter, '\u{ad}' | '\u{2060}' | '\u{fe0f}' | '\u{feff}')
        || matches!(letter, '\u{200b}'..='\u{200f}' | '\u{202a}'..='\u{202e}')
}
