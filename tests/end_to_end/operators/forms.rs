//! Runs each mutant's plain form, its schema and the probes in one JVM, on the real `Probes` class.

use std::collections::HashMap;
use std::fmt::Write;
use std::path::Path;

use mutabyte::mutate::{FilterKind, Filtered, Mutant, MutantId, find_mutants};
use mutabyte::project::{Program, Project, load_classes};
use mutabyte::weave::{Soloist, plain, weave_covering};

use crate::support::{Fixture, files_in, succeed, tools};

/// Classes that each have `static Object run(int row)`, which is not mutated, and need nothing but `Trace`.
pub struct Bench {
    pub fixture: Fixture,
}

/// One mutant, and for each row what came of it.
pub struct Trial {
    pub id: MutantId,
    pub class: String,
    pub title: String,
    pub filtered: Option<Filtered>,
    pub original: Vec<String>,
    pub plain: Vec<String>,
    schema: Vec<String>,
    pub infected: Vec<bool>,
}

/// For each row, its result and its counters.
type Answer = Vec<(String, HashMap<usize, u32>)>;

fn parse(line: &str) -> Answer {
    let row = |row: &str| {
        let (result, counts) = row.split_once('\u{1}').unwrap();
        let counts = counts.split_whitespace().map(|count| count.split_once(':').unwrap());
        (result.to_owned(), counts.map(|(counter, count)| (counter.parse().unwrap(), count.parse().unwrap())).collect())
    };
    line.split_terminator('\t').map(row).collect()
}

fn results(answer: &Answer) -> Vec<String> {
    answer.iter().map(|row| row.0.clone()).collect()
}

impl Bench {
    pub fn new(fixture: Fixture) -> Self {
        let repository = Path::new(env!("CARGO_MANIFEST_DIR"));
        std::fs::create_dir(fixture.path("classes")).unwrap();
        succeed(
            tools::javac()
                .args(["-g", "-nowarn", "-d"])
                .arg(fixture.path("classes"))
                .arg("-sourcepath")
                .arg(repository.join("java-agent/src"))
                .args(files_in(&repository.join("fixtures/forms/main")))
                .args(files_in(&fixture.path("main"))),
        );
        Self { fixture }
    }

    pub fn run(&self, rows: usize, is_chosen: impl Fn(&str, &Mutant) -> bool) -> Vec<Trial> {
        let project = Project {
            classes: vec![self.fixture.path("classes")],
            exclude_classes: ["mutabyte.*", "Forms*", "Trace"].map(String::from).into(),
            exclude_methods: ["run", "lambda$run*"].map(String::from).into(),
            operators: vec!["everything".into()],
            ..Project::default()
        };
        let stored = load_classes(&project, &[&project], 8).unwrap();
        let program = &Program::parse(&stored).unwrap();
        let name = |mutant: &Mutant| &program.classes[mutant.class].name;
        let found = find_mutants(program, &project).unwrap();
        let mutants: Vec<&Mutant> = found.iter().filter(|mutant| is_chosen(name(mutant), mutant)).collect();
        // A duplicate counts where the mutant that it repeats was not chosen.
        let is_repeat_of_other = |filtered: &Filtered| {
            filtered
                .reason
                .strip_prefix("duplicate of ")
                .is_some_and(|id| mutants.iter().all(|it| it.id.to_string() != id))
        };
        let woven = weave_covering(program, &mutants, Vec::new(), false).unwrap();

        let mut jobs = String::new();
        let mut add = |file: String, class: usize, bytes: &[u8], active: isize| {
            if !self.fixture.path(&file).exists() {
                self.fixture.write(&file, bytes);
            }
            writeln!(jobs, "{file} {} {active} {rows}", program.classes[class].name).unwrap();
        };
        let by_class = || mutants.chunk_by(|a, b| a.class == b.class);
        for class in by_class().map(|own| own[0].class) {
            add(format!("forms/{class}.original"), class, &program.classes[class].stored.bytes, -1);
            add(format!("forms/{class}.probes"), class, &woven.forms[class][0], -1);
            add(format!("forms/{class}.1"), class, &woven.forms[class][1], -1);
        }
        let placement = |number: usize| woven.placements[number].as_ref().unwrap();
        for number in 0..mutants.len() {
            let (class, form) = placement(number).forms[0];
            add(format!("forms/{class}.{form}"), class, &woven.forms[class][form], number as isize);
        }
        let soloist = Soloist::new(program, &mutants, &woven);
        for (number, mutant) in mutants.iter().enumerate() {
            add(format!("forms/{number}.alone"), mutant.class, &soloist.classes(number).unwrap()[0].1, number as isize);
            add(format!("forms/{}", mutant.id), mutant.class, &plain(program, mutant).unwrap()[0].1, -1);
        }
        self.fixture.write("jobs", jobs);
        let output = succeed(
            tools::jdk_tool("java")
                .current_dir(self.fixture.path(""))
                .args(["-XX:TieredStopAtLevel=1", "-cp", "classes", "Forms", "jobs"])
                .arg(woven.counters.total().to_string()),
        );

        let mut answers = output.lines().map(parse);
        let mut unmutated = HashMap::new();
        for own in by_class() {
            let [original, probed, schema] = [(); 3].map(|()| answers.next().unwrap());
            assert_eq!(results(&probed), results(&original), "the probes change {}", name(own[0]));
            assert_eq!(results(&schema), results(&original), "the idle schema changes {}", name(own[0]));
            unmutated.insert(own[0].class, probed);
        }
        let schemas: Vec<Answer> = answers.by_ref().take(mutants.len()).collect();
        let trial = |(number, mutant): (usize, &&Mutant)| {
            let probed = &unmutated[&mutant.class];
            assert_eq!(results(&answers.next().unwrap()), results(&schemas[number]), "the lean form of {}", mutant.id);
            let infected = |(_, counts): &(String, HashMap<usize, u32>)| {
                let count = |counter: usize| counts.get(&counter).copied().unwrap_or_default();
                let gauge = placement(number).gauge;
                gauge.probe.infected(count(gauge.reached), count(woven.counters.signal(number)))
            };
            Trial {
                id: mutant.id,
                class: name(mutant).clone(),
                title: format!("{}:{}: {} {}", name(mutant), mutant.line, mutant.operator.name, mutant.description),
                filtered: mutant.filtered.clone().filter(|filtered| !is_repeat_of_other(filtered)),
                original: results(probed),
                plain: results(&answers.next().unwrap()),
                schema: results(&schemas[number]),
                infected: probed.iter().map(infected).collect(),
            }
        };
        mutants.iter().enumerate().map(trial).collect()
    }
}

pub fn assert_forms_agree(trials: &[Trial]) {
    let by_id: HashMap<String, &Trial> = trials.iter().map(|trial| (trial.id.to_string(), trial)).collect();
    for trial in trials {
        let title = &trial.title;
        assert_eq!(trial.schema, trial.plain, "the schema and the plain form of {title}");
        for row in (0..trial.plain.len()).filter(|&row| !trial.infected[row]) {
            assert_eq!(trial.plain[row], trial.original[row], "row {row} is not infected by {title}");
        }
        match &trial.filtered {
            Some(Filtered { kind: FilterKind::Equivalent, reason }) => {
                assert_eq!(trial.plain, trial.original, "{title} is called equivalent: {reason}");
            }
            Some(Filtered { reason, .. }) if reason.starts_with("duplicate of ") => {
                assert_eq!(trial.plain, by_id[&reason["duplicate of ".len()..]].plain, "{title} is called a {reason}");
            }
            _ => {}
        }
    }
}
