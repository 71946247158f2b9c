//! A scenario file.
#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    if !asks_for_many(&String::from_utf8_lossy(bytes)) {
        fuzz::write("scenario.toml", bytes);
        fuzz::command("inspect|scenario.toml");
    }
});

/// A large `count` or number of `nodes` may rightly take gigabytes.
fn asks_for_many(text: &str) -> bool {
    let words = text.split(|it: char| !it.is_ascii_alphanumeric() && !"_[".contains(it));
    let words = Vec::from_iter(words.filter(|word| !word.is_empty()));
    words.windows(2).any(|pair| {
        ["count", "nodes"].contains(&pair[0]) && pair[1].len() > 3 && !pair[1].starts_with('[')
    })
}
