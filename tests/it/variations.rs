//! Every kind of input, saved in every way that people save it, gives the clean file's result.

use std::fs;

use crate::support::Sandbox;

const WAYPOINTS: &str = "name,x,y,z\ntour é,0.5,1200.25,0\ngate,-40.75,3,5\n";
const TRACK: &str = "x,y,right,left\n0,0,5.5,4\n1200.25,-10.5,6,4.5\n500,800.125,5,5\n";
const DRIVE: &str = "time,x,y,yaw,vehicle\n0,-10.5,0,0,rené\n1.25,120,0.5,0.1,rené\n";
const CLAIMS: &str =
    "tick,time,event,entity,target\n120,2.5,claim,rené,wall\n150,3.125,release,rené,wall\n";
const LAPS: &str = "time,event,entity,target,detail\n0.575,checkpoint,rené,A,1\n\
                    1.05,checkpoint,rené,S,1\n1.05,lap,rené,S,1\n1.05,finish,rené,S,\n";
const RACE: &str = r#"# A sprint
name = "côte"
checkpoints = [{ name = "A", at = [50, 0], radius = 5, normal = [1, 0] },
               { name = "S", at = [100, 0], radius = 5, normal = [1, 0] }]
race = { lap = ["A", "S"] }
vehicles = [{ name = "rené", drive = "drive.csv" }]
"#;
const TMX: &str = r#"<?xml version="1.0" encoding="UTF-8"?>
<map><objectgroup name="Routes">
 <object name="tour é" x="0.5" y="2"><point/></object>
 <object template="beat.tx" x="3"/><object template="beat.tj" x="4"/>
</objectgroup></map>
"#;
const TMJ: &str = r#"{"layers": [{"name": "Routes", "objects": [
 {"name": "tour é", "x": 0.5, "y": 2, "point": true}]}]}
"#;
const TX: &str =
    "<template>\n<object name='é'><polyline points='0,0\n4.5,0'/></object></template>\n";
const TJ: &str = "{\"object\":\n{\"name\": \"è\", \"polyline\": [{\"x\": 1.5, \"y\": 0}]}}\n";

/// Each file, the command that reads it, and something that its result must show.
const INPUTS: [(&str, &str, &str); 11] = [
    ("waypoints.csv", "inspect waypoints.csv --csv", "tour é,0,0.5,1200.25"),
    ("track.csv", "inspect track.csv --csv", "gate-50"),
    ("drive.csv", "audit laps.csv --scenario race.toml", "no violation"),
    ("claims.csv", "audit claims.csv", "0.625 s"),
    ("laps.csv", "audit laps.csv --scenario race.toml", "2 checkpoint rows"),
    ("baseline.csv", "check race.toml --baseline baseline.csv", "race.toml"),
    ("race.toml", "inspect race.toml", "côte"),
    ("map.tmx", "inspect map.tmx --csv", "tour é,0,0.5,2"),
    ("map.tmj", "inspect map.tmj --csv", "tour é,0,0.5,2"),
    ("beat.tx", "inspect map.tmx --csv", "é,1,7.5,0"),
    ("beat.tj", "inspect map.tmx --csv", "è,0,5.5,0"),
];

fn utf16(text: &str, to_bytes: fn(u16) -> [u8; 2]) -> Vec<u8> {
    text.encode_utf16().flat_map(to_bytes).collect()
}

/// The ways in which any text is saved.
fn encodings(text: &str) -> Vec<Vec<u8>> {
    let windows = text.replace('\n', "\r\n");
    vec![
        format!("\u{feff}{windows}").into(),
        text.replace('\n', "\r").into(),
        text.trim_end().into(),
        windows.chars().map(|letter| u8::try_from(letter).unwrap()).collect(),
        utf16(&format!("\u{feff}{windows}"), u16::to_le_bytes),
        utf16(&format!("\u{feff}{text}"), u16::to_be_bytes),
        utf16(text, u16::to_le_bytes),
    ]
}

/// The ways in which a table is laid out.
fn layouts(text: &str) -> Vec<String> {
    let (header, rows) = text.split_once('\n').unwrap();
    let each = |change: &dyn Fn(Vec<&str>) -> String| -> String {
        text.lines().map(|line| change(line.split(',').collect()) + "\n").collect()
    };
    let continental = |separator: &'static str| {
        let cell = |cell: &&str| match cell.parse::<f64>() {
            Ok(_) => cell.replace('.', ","),
            Err(_) => cell.to_string(),
        };
        each(&|cells| cells.iter().map(cell).collect::<Vec<_>>().join(separator))
    };
    let commas = ",".repeat(header.matches(',').count());
    let usual_names = header.replace("x,y", "x_m,PosY (m)").replace("time,", "Time [s],");
    vec![
        text.replace(',', "\t"),
        text.replace(',', ";"),
        continental("\t"),
        format!("sep=;\n{}", continental(";")),
        format!("Export;2024\n\n# {}", continental(";")),
        each(&|cells| format!("\"{}\"", cells.join("\",\""))),
        each(&|cells| cells.join(" , ")),
        each(&|cells| cells.into_iter().rev().collect::<Vec<_>>().join(",")),
        each(&|cells| format!("more,{},\"a, note\",", cells.join(","))),
        format!("{}\n{rows}", header.to_uppercase()),
        format!("#{header}\n{rows}"),
        format!("{usual_names}\n{rows}"),
        format!("Run 3, by Zoë{commas}\n{commas}\n{text}"),
        format!("{header}\n{}-\n{rows}", commas.replace(',', "-,")),
        text.replace('\n', &format!("\n\n{commas}\n \n")),
    ]
}

fn sandbox() -> Sandbox {
    let sandbox = Sandbox::new();
    let files = ["waypoints.csv", "track.csv", "drive.csv", "claims.csv", "laps.csv", "race.toml"];
    for (file, text) in files.into_iter().zip([WAYPOINTS, TRACK, DRIVE, CLAIMS, LAPS, RACE]) {
        sandbox.write(file, text);
    }
    sandbox.write("map.tmx", TMX).write("map.tmj", TMJ).write("beat.tx", TX).write("beat.tj", TJ);
    sandbox.waybench("check race.toml --baseline baseline.csv --bless").exits(0);
    sandbox
}

#[test]
fn every_input_reads_the_same_however_it_was_saved() {
    let sandbox = sandbox();
    // A log's summary gives line numbers, which a title moves, and names any further columns.
    let result = |stdout: &str| -> String {
        let stdout = String::from_iter(
            stdout.split_inclusive('\n').filter(|it| !it.contains("Not judged  the column")),
        );
        let mut parts = stdout.split("line ");
        let first = parts.next();
        first.into_iter().chain(parts.map(|it| it.trim_start_matches(char::is_numeric))).collect()
    };
    for (file, command, shown) in INPUTS {
        let text = fs::read_to_string(sandbox.path(file)).unwrap();
        let clean = result(&sandbox.waybench(command).exits(0).stdout);
        assert!(clean.contains(shown), "{clean}");
        let mut saved = encodings(&text);
        if file.ends_with(".csv") {
            let layouts = layouts(&text);
            saved.extend(encodings(&layouts[4]));
            saved.extend(layouts.into_iter().map(Vec::from));
        }
        for bytes in saved {
            let ended = sandbox.write(file, &bytes).waybench(command);
            let bytes = String::from_utf8_lossy(&bytes);
            assert_eq!(
                (ended.status, &result(&ended.stdout)),
                (0, &clean),
                "{bytes}{}",
                ended.stderr
            );
        }
        sandbox.write(file, text);
    }
}

#[test]
fn a_slip_is_named_rather_than_misread() {
    let laps = "audit laps.csv --scenario race.toml";
    for (file, text, command, status, said) in [
        ("drive.csv", "vehicle,time,x,y\na,0,0,0\nTotal,0,0,0".into(), laps, 2, "drive.csv:3"),
        ("drive.csv", DRIVE.replace("120", "1e300"), laps, 2, "cannot be 1e300"),
        ("drive.csv", DRIVE.replacen('\n', "\ns,deg,deg,rad,\n", 1), laps, 2, "cannot be in `deg`"),
        ("claims.csv", CLAIMS.replace("2.5", ""), "audit claims.csv", 2, "only blanks above"),
        ("laps.csv", LAPS.replace("A,1", "A,2.0"), laps, 1, "it is lap 1, not 2"),
        ("race.toml", "\n".into(), "run race.toml", 2, "is empty"),
        ("race.toml", RACE.replace("drive.csv", r"C:\Users"), laps, 2, "single quotes"),
        ("race.toml", RACE.replace("drive.csv", r"my\drive.csv"), laps, 2, "single quotes"),
        ("race.toml", "[agents]\nname = 'a'".into(), laps, 2, "two brackets"),
    ] {
        let ended = sandbox().write(file, text).waybench(command).exits(status);
        assert!(ended.stderr.contains(said) || ended.stdout.contains(said), "{ended:?}");
    }
}
