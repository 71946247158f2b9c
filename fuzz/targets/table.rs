//! A CSV file as waypoints, a track and drives, with and without a game's own axes.
#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    fuzz::open("table.csv", bytes);
    fuzz::build(
        "race = { track = 'table.csv', up = 'y', closed = false }\nvehicles = [{ name = 'car', speed = 9 }]",
    );
    let race = "checkpoints = [{ name = 'A', at = [0, 0], radius = 5 }]\nrace = { lap = ['A'] }";
    for telemetry in
        ["", "up = 'y', handedness = 'left', angle_unit = 'deg', time_origin = 'first'"]
    {
        fuzz::build(&format!(
            "{race}\nvehicles = [{{ name = 'car', drive = 'table.csv', telemetry = {{ {telemetry} }} }}]"
        ));
    }
});
