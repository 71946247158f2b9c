//! A Tiled map in either format, for its routes and for its walls.
#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let name = if bytes.starts_with(b"<") { "level.tmx" } else { "level.tmj" };
    fuzz::open(name, bytes);
    let walls = "layers = ['Walls'], property = 'solid', tile_shapes = true";
    fuzz::build(&format!(
        "map = {{ file = '{name}', properties = true }}\nwalls = {{ file = '{name}', {walls} }}"
    ));
});
