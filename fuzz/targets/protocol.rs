//! All that a plug-in's program writes. The seeds are what the Python example wrote.
#![no_main]

libfuzzer_sys::fuzz_target!(init: survive_closed_pipes(), |bytes: &[u8]| {
    fuzz::write("replies", bytes);
    fuzz::write("mixed.toml", include_bytes!("../mixed.toml"));
    fuzz::write("small.map", include_bytes!("../seeds/moving_ai/small.map"));
    // A process serves one kind of plug-in, so the other two are built in.
    let has = |tag: &[u8]| bytes.windows(4).any(|it| it == tag);
    let others = match (has(b"MOVE"), has(b"FIND")) {
        (true, _) => "--claims|indexed|--pathfinder|jps",
        (_, true) => "--claims|indexed|--detector|swept",
        _ => "--detector|swept|--pathfinder|jps",
    };
    fuzz::command(&format!(
        "run|mixed.toml|--threads|1|--plugin|cat replies|--out|out|--force|{others}"
    ));
});

/// As Rust's own `main` does, which libFuzzer replaces.
fn survive_closed_pipes() {
    signal_hook::flag::register(signal_hook::consts::SIGPIPE, std::sync::Arc::default()).unwrap();
}
