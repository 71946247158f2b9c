//! A Moving AI map, and a file of problems.
#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    fuzz::open("input.map", bytes);
    fuzz::write("small.map", include_bytes!("../seeds/moving_ai/small.map"));
    fuzz::open("input.scen", bytes);
});
