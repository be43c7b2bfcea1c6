//! `mutabyte density`.

use crate::support::{Fixture, assert_stops, succeed};

const SOURCE: &str = "class Loop {
    static int limit = Integer.getInteger(\"n\", 1) + 1;

    static void count(int N, String name) {
        // Neither this line nor the next counts.

        for (int i = 0; i < N; i++) {
            name.hashCode();
        }
    }
}
";

#[test]
fn density_counts_the_mutants_on_the_lines_inside_methods() {
    let fixture = Fixture::empty(&[]);
    fixture.write("main/Loop.java", SOURCE);
    fixture.compile("-g");
    let loop_density = |flags: &[&str]| {
        succeed(
            fixture
                .command(&["density", "--format=lines-csv", "--operators=NEGATE_CONDITIONALS,INCREMENTS"])
                .args(flags),
        );
        fixture.report("density-lines.csv").lines().find(|row| row.contains(".java,7,")).unwrap().to_owned()
    };
    assert_eq!(loop_density(&["--no-filters"]), ",main/Loop.java,7,2,true,1,1");
    assert_eq!(loop_density(&[]), ",main/Loop.java,7,1,true,1,0");

    // The comparison, the increment and the parameter, over lines 4 and 7 to 10.
    let tables = succeed(&mut fixture.command(&["density", "--no-filters", "--format=csv,json"]));
    assert!(
        tables.starts_with(
            "Average  traditional   null  Lines  File\n   0.60            2      1      5  main/Loop.java\n"
        ),
        "{tables}"
    );
    assert!(tables.contains("main/Loop.java:7: for (int i = 0; i < N; i++) {\n"), "{tables}");
    assert!(tables.contains("Averages leave out 1 mutant outside methods and constructors."), "{tables}");
    let csv = "module,file,average,relevant_lines,has_source,traditional,null\n,main/Loop.java,0.6000,5,true,2,1\n";
    assert_eq!(fixture.report("density.csv"), csv);
    assert_eq!(fixture.json_report("density.json")["files"][0]["average"], 0.6);

    // The line tables have the default constructor, and lines 7, 8 and 10.
    let tables = succeed(fixture.bare_command().args(["density", "--classes=classes", "--no-filters"]));
    assert!(
        tables.contains("   0.75            2      1      4  Loop.java *\n") && tables.contains("line tables stand in"),
        "{tables}"
    );

    fixture.compile("-g:none");
    assert_stops(&mut fixture.command(&["density"]), 2, &["no line numbers"]);
}
