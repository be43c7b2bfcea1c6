//! `mutabyte.toml`, and what else derives from the flags' one definition.

use super::project::{assert_says, exits_with};
use crate::support::{Fixture, JUNIT4, expectations, join_paths, succeed};

#[test]
fn the_file_takes_the_flags_names_and_a_flag_overrules_it() {
    let fixture = Fixture::new("client_weakly_tested", JUNIT4);
    let libraries = join_paths(&fixture.libraries);
    let settings = format!(
        "\u{FEFF}classes = 'classes'\r\ntest-classes = ['test-classes']\r\nclasspath = '{}'\r\nmin-score = 75.5\r\njobs = 1\r\nno-filters = false\r\n",
        libraries.display()
    );
    fixture.write("mutabyte.toml", settings);
    // Its paths count from where it lies.
    let from_below = |arguments: &[&str]| {
        let mut command = fixture.bare_command();
        command.current_dir(fixture.path("work")).args(arguments);
        command
    };
    exits_with(1, &mut from_below(&["run", ".."]));
    expectations::assert_met(&fixture, &fixture.saved_outcome());
    exits_with(0, &mut from_below(&["run", "..", "--min-score=50"]));
    assert_eq!(succeed(&mut from_below(&["list", ".."])).lines().count(), 4);
}

#[test]
fn a_mistake_in_the_file_is_shown_at_its_line() {
    let fixture = Fixture::empty(&[]);
    let cases: [(&str, &[&str]); 8] = [
        ("\n\ntarget_clases = ['a']", &["mutabyte.toml:3:", "Did you mean target-classes?"]),
        ("mutationThreshold = 80", &["mutabyte.toml:1:", "Did you mean min-score?"]),
        ("jobs = 1\nformat = ['jsno']", &["mutabyte.toml:2:", "'jsno'", "json"]),
        ("jobs = [1, 2]", &["jobs takes one value"]),
        ("no-filters = 'yes'", &["true or false"]),
        ("[run]\njobs = 1", &["no table run"]),
        ("jobs = 1\noperators = MATH", &["mutabyte.toml:2:", "not TOML", "operators = MATH"]),
        ("", &["no pom.xml", "--classes"]),
    ];
    for (settings, words) in cases {
        fixture.write("mutabyte.toml", settings);
        assert_says(&exits_with(2, fixture.bare_command().arg("run")), words);
    }
}

#[test]
fn a_class_path_may_be_longer_than_any_command_line() {
    let fixture = Fixture::new("client_weakly_tested", JUNIT4);
    let absent = (0..3000).map(|number| fixture.path(format!("{}{number}.jar", "long/".repeat(30))));
    let libraries: Vec<_> = absent.chain(fixture.libraries.clone()).collect();
    fixture.write("mutabyte.toml", format!("classpath = '{}'", join_paths(&libraries).display()));
    succeed(fixture.bare_command().args(["run", "--classes=classes", "--test-classes=test-classes"]));
    expectations::assert_met(&fixture, &fixture.saved_outcome());
}

#[test]
fn completions_and_the_man_page_know_the_flags() {
    let fixture = Fixture::empty(&[]);
    fixture.write("complete.bash", succeed(fixture.bare_command().args(["completions", "bash"])));
    let complete = "source complete.bash; COMP_WORDS=(mutabyte run --min-sc); COMP_CWORD=2; _mutabyte mutabyte --min-sc run; echo $COMPREPLY";
    assert_eq!(
        succeed(std::process::Command::new("bash").current_dir(fixture.path("")).args(["-c", complete])),
        "--min-score\n"
    );
    assert_says(
        &succeed(fixture.bare_command().arg("man")),
        &[".TH mutabyte 1", ".SH \"mutabyte verify\"", r"\-\-target\-classes"],
    );
}
