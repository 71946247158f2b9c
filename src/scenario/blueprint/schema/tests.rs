use std::fs;
use std::path::Path;

use schemars::Schema;
use schemars::generate::SchemaSettings;
use schemars::transform::RecursiveTransform;
use serde_json::{Value, json};

use super::SCHEMA;
use crate::formats::Source;
use crate::scenario::Blueprint;
use crate::scenario::blueprint::Spec;

/// Draft 7 is the one that TOML editors read.
fn derived() -> Value {
    let settings = SchemaSettings::draft07().with(|settings| settings.inline_subschemas = true);
    let generator = settings.with_transform(RecursiveTransform(for_toml)).into_generator();
    let mut schema = generator.into_root_schema_for::<Spec>();
    schema.insert("title".into(), "waybench scenario".into());
    schema.into()
}

/// Takes out null, which TOML lacks, and what is only of use in Rust.
fn for_toml(schema: &mut Schema) {
    schema.remove("format");
    schema.remove("default");
    if let Some(Value::String(text)) = schema.get_mut("description") {
        text.truncate(text.find("\n\n").unwrap_or(text.len()));
    }
    let nulls = [json!("null"), Value::Null, json!({ "type": "null" })];
    for keyword in ["type", "enum", "anyOf"] {
        if let Some(Value::Array(choices)) = schema.get_mut(keyword) {
            choices.retain(|choice| !nulls.contains(choice));
        }
    }
    if let Some(Value::Array(types)) = schema.get("type")
        && let [only] = &types[..]
    {
        schema.insert("type".into(), only.clone());
    }
}

/// A validator for the keywords that the schema uses. Any other is a failure.
fn accepts(schema: &Value, value: &Value) -> bool {
    let Some(keywords) = schema.as_object() else { return schema == true };
    let (items, table) = (value.as_array(), value.as_object());
    let entries = || table.into_iter().flatten();
    let length = items.map(|items| items.len() as f64);
    keywords.iter().all(|(keyword, rule)| {
        let listed = || rule.as_array().unwrap().iter();
        let at_least = |found: Option<f64>| found.is_none() || found >= rule.as_f64();
        match keyword.as_str() {
            "$schema" | "title" | "description" => true,
            "type" => match rule.as_str().unwrap() {
                "object" => value.is_object(),
                "array" => value.is_array(),
                "string" => value.is_string(),
                "boolean" => value.is_boolean(),
                "number" => value.is_number(),
                "integer" => value.is_i64(),
                other => panic!("unknown type {other}"),
            },
            "const" => rule == value,
            "enum" => listed().any(|choice| choice == value),
            "anyOf" => listed().any(|choice| accepts(choice, value)),
            "oneOf" => listed().filter(|choice| accepts(choice, value)).count() == 1,
            "minimum" => at_least(value.as_f64()),
            "maximum" => value.as_f64() <= rule.as_f64(),
            "minItems" => at_least(length),
            "maxItems" => length <= rule.as_f64(),
            "items" => items.into_iter().flatten().all(|item| accepts(rule, item)),
            "required" => listed().all(|key| value.get(key.as_str().unwrap()).is_some()),
            "properties" => {
                entries().all(|(key, it)| rule.get(key).is_none_or(|of| accepts(of, it)))
            }
            "additionalProperties" => entries()
                .all(|(key, it)| schema["properties"].get(key).is_some() || accepts(rule, it)),
            other => panic!("unknown keyword {other}"),
        }
    })
}

fn is_valid(text: &str) -> bool {
    accepts(&serde_json::from_str(SCHEMA).unwrap(), &toml::from_str(text).unwrap())
}

fn scenarios_under(folder: &Path) -> Vec<String> {
    let paths = folder.read_dir().unwrap().map(|entry| entry.unwrap().path());
    let texts = paths.flat_map(|path| match path.extension() {
        None => scenarios_under(&path),
        Some(toml) if toml == "toml" => vec![Source::disk(path).text().unwrap()],
        Some(_) => Vec::new(),
    });
    texts.collect()
}

#[test]
fn the_stored_schema_is_that_of_the_specs() {
    if std::env::var_os("WAYBENCH_WRITE_SCHEMA").is_some() {
        let file = Path::new(file!()).with_file_name("scenario.schema.json");
        return fs::write(file, format!("{:#}\n", derived())).unwrap();
    }
    let stored: Value = serde_json::from_str(SCHEMA).unwrap();
    assert!(stored == derived(), "run `WAYBENCH_WRITE_SCHEMA=1 cargo test --lib stored_schema`");
}

#[test]
fn it_accepts_every_scenario_that_we_have() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let texts = ["scenarios", "tests"].map(|folder| scenarios_under(&root.join(folder))).concat();
    assert!(texts.len() >= 26);
    for text in texts {
        assert!(is_valid(&text), "{text}");
    }
}

#[test]
fn it_rejects_what_the_reader_rejects() {
    for text in [
        "sead = 1",
        "seed = -1",
        "tick_rate = 'fast'",
        "agents = [{ name = 'a', speed = 1, sped = 1 }]",
        "agents = [{ speed = 1 }]",
        "agents = [{ name = 'a', speed = [1, 2, 3] }]",
        "agents = [{ name = 'a', speed = 1, at = [1] }]",
        "race = { ends = 'last' }",
        "vehicles = [{ name = 'v', telemetry = { columns = { w = 'W' } } }]",
        "scripts = [{ on = { tick = 0 }, do = [{ action = 'hid' }] }]",
        "scripts = [{ on = { tick = 0 }, do = [{ action = 'hide', flag = 'f' }] }]",
    ] {
        assert!(!is_valid(text), "{text}");
        assert!(Blueprint::from_toml(text).and_then(|it| it.build()).is_err(), "{text}");
    }
}
