//! A game's log, judged alone and against a race.
#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    fuzz::write("events.csv", bytes);
    fuzz::write("race.toml", include_bytes!("../race.toml"));
    fuzz::write("drive.csv", include_bytes!("../seeds/table/drive.csv"));
    fuzz::command("audit|events.csv|--max-hold|5|--max-wait|5|--tick-rate|10");
    fuzz::command("audit|events.csv|--scenario|race.toml");
    fuzz::command("audit|events.csv|--scenario|race.toml|--mid-game|--only|lap");
    fuzz::write(
        "flag.toml",
        include_str!("../race.toml").replace("laps = 2", "laps = 2, ends = 'flag'"),
    );
    fuzz::command("audit|events.csv|--scenario|flag.toml|--order-only");
    fuzz::command("audit|events.csv|--scenario|race.toml|--order-only|--mid-game");
});
