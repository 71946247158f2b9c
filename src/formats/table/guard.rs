//! Keeping text from being run as a formula when a spreadsheet opens our CSV.

use std::borrow::Cow;

/// Prefixes `text` with `'` if a spreadsheet could take it for a formula.
pub(crate) fn guard_text(text: &str) -> Cow<'_, str> {
    if needs_guard(text) { format!("'{text}").into() } else { text.into() }
}

/// The inverse of [`guard_text`].
pub(crate) fn unguard_text(cell: &str) -> &str {
    cell.strip_prefix('\'').filter(|text| needs_guard(text)).unwrap_or(cell)
}

/// Text that already looks guarded is guarded again, so that reading can always undo it.
fn needs_guard(text: &str) -> bool {
    text.trim_start_matches('\'').starts_with(['=', '+', '-', '@', '\t', '\r'])
}
