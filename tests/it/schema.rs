//! The JSON Schema, as users get it.

use crate::support::Sandbox;

#[test]
fn the_starter_scenario_names_the_schema_beside_it() {
    let sandbox = Sandbox::new();
    let schema = sandbox.waybench("schema").exits(0).stdout;
    assert!(schema.contains("nodes_each"));
    sandbox.waybench("init levels/a.toml").exits(0);
    assert!(sandbox.read("levels/a.toml").starts_with(b"#:schema ./scenario.schema.json\n"));
    assert_eq!(sandbox.read("levels/scenario.schema.json"), schema.as_bytes());

    sandbox.write("levels/scenario.schema.json", "mine").waybench("init levels/b.toml").exits(0);
    assert_eq!(sandbox.read("levels/scenario.schema.json"), b"mine");
}
