//! A scenario file.
#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    // A scenario may rightly take gigabytes, but only with a large number in it.
    let mut words = bytes.split(|byte| !byte.is_ascii_alphanumeric() && *byte != b'_');
    if !words.any(|word| word.len() > 3 && word[0].is_ascii_digit()) {
        fuzz::write("scenario.toml", bytes);
        fuzz::command("inspect|scenario.toml");
    }
});
