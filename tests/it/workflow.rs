//! The shell steps of `examples/ci/waybench.yml`, with a stand-in for cargo.

use crate::support::Sandbox;

const WORKFLOW: &str = include_str!("../../examples/ci/waybench.yml");
const COMMIT: &str = "git add -A; git -c user.name=a -c user.email=a@b -c commit.gpgsign=false commit -qm a --allow-empty";

/// What the step prints, and then its exit status, when cargo exits with `status`.
fn step(sandbox: &Sandbox, name: &str, status: u8) -> String {
    let script = WORKFLOW.split_once(name).unwrap().1.split_once("run: |\n").unwrap().1;
    let cargo = format!("cargo() {{ echo \"cargo $*\"; return {status}; }}");
    sandbox.write("step.sh", format!("{cargo}\n{}", script.split("\n\n").next().unwrap()));
    let env = "BIN=mine INPUTS='a b' BASELINE=baseline.csv GITHUB_STEP_SUMMARY=summary";
    sandbox.shell(&format!("cd crate; {env} bash -e ../step.sh && echo 0 || echo $?"))
}

#[test]
fn the_speed_gate_runs_for_a_crate_in_a_subfolder_and_is_skipped_only_for_its_stated_reasons() {
    let sandbox = Sandbox::new();
    let compare = |status| step(&sandbox, "Compare speed", status);
    let commit = |change: &str| sandbox.shell(&format!("{change}; {COMMIT}"));
    commit("git init -q; mkdir crate");
    assert_eq!(compare(0), "128\n", "there is no base");
    commit("echo first > crate/baseline.csv");
    assert!(compare(1).ends_with("no harness yet, so speed was not compared.\n0\n"));

    commit("echo second >> crate/baseline.csv");
    for (status, exit) in [(0, 0), (1, 1), (2, 2), (3, 0)] {
        let printed = compare(status);
        assert!(printed.contains("-- compare --git HEAD^1 --bin mine a b"), "{printed}");
        assert!(printed.ends_with(&format!("\n{exit}\n")), "{printed}");
        assert_eq!(printed.contains("Inconclusive"), status == 3);
    }
    let untimed =
        "mkdir -p waybench-results; $WAYBENCH compare $WAYBENCH $WAYBENCH --seconds 0.001";
    sandbox.shell(&format!("cd crate; {untimed} --out waybench-results/compare || [ $? = 3 ]"));
    assert!(compare(3).ends_with("or lower --ticks.\n1\n"));
    commit("echo changed > crate/baseline.csv");
    assert!(compare(1).ends_with("blessed again, so speed was not compared.\n0\n"));
    assert!(step(&sandbox, "Check behaviour", 1).ends_with("check.xml\n1\n"));
}
