//! The script behind the GitHub Action, with the variables that a runner would give it.

use super::*;
use crate::support::join_paths;

#[test]
fn the_action_gates_a_pull_request_and_takes_its_inputs_as_text() {
    let fixture = &shop();
    start_branch(fixture);
    touch(fixture, CART, "if (weight");
    let binary = fixture.path("runner/mutabyte/bin/mutabyte");
    fs::create_dir_all(binary.parent().unwrap()).unwrap();
    std::os::unix::fs::symlink(env!("CARGO_BIN_EXE_mutabyte"), binary).unwrap();
    let reports = "$(touch ran); `touch ran` *";
    let step = |command: &str, shard: &str, arguments: &str| {
        let mut script = Command::new(concat!(env!("CARGO_MANIFEST_DIR"), "/recipes/github/action.sh"));
        script.arg("judge").current_dir(fixture.path("work")).env("LC_ALL", "C.UTF-8");
        script.env("RUNNER_TEMP", fixture.path("runner")).env("GITHUB_STEP_SUMMARY", fixture.path("summary"));
        script.envs([("MUTABYTE_DIRECTORY", ".."), ("MUTABYTE_SINCE", "main"), ("MUTABYTE_REPORT_DIR", reports)]);
        script.envs([("MUTABYTE_COMMAND", command), ("MUTABYTE_SHARD", shard), ("MUTABYTE_ARGS", arguments)]);
        script.output().unwrap()
    };
    let project = format!(
        "--classes=classes\r\n  --test-classes=test-classes\n\n--sources=main\n--jvm-arg=-Dx=$(touch ran)\n--classpath={}\n",
        join_paths(&fixture.libraries).display()
    );
    assert_ends(&step("run", "", &format!("{project}--min-score=51")), 1, "::warning file=main/shop/Cart.java,line=17");
    for shard in ["1/2", "2/2"] {
        assert_ends(&step("run", shard, &project), 0, "PARTIAL: shard");
    }
    assert_ends(&step("merge", "", "--min-score=50"), 0, "Score: 50.0% (1 of 2)");
    assert_ends(&step("touch ran", "", ""), 2, "takes run or merge");

    let summary = fs::read_to_string(fixture.path("summary")).unwrap();
    assert_eq!(summary.matches("Mutation score: 50.0% (1 of 2)").count(), 2, "{summary}");
    assert!(fixture.path(reports).join("index.html").exists());
    assert!(!fixture.path("ran").exists() && !fixture.path("work/ran").exists());
}
