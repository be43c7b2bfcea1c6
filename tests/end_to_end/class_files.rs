//! The reader, writer and weaver, on classes that we did not write.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::LazyLock;
use std::{env, fs};

use mutabyte::classfile::{ClassFile, Editor, Insn, op};
use mutabyte::mutate::{EVERYTHING, Mutant, OPERATORS, STANDARD, find_mutants};
use mutabyte::project::{Program, Project, StoredClass, load_classes};
use mutabyte::weave::{self, weave_program};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::support::exercise::exercise;
use crate::support::{Fixture, JUNIT4, JUNIT5, join_paths, succeed, tools};

const KOTLIN: &[&str] = &["org.jetbrains.kotlin:kotlin-stdlib:2.3.21"];

fn load(roots: &[PathBuf]) -> Vec<StoredClass> {
    let project = Project { classes: roots.to_vec(), ..Project::default() };
    load_classes(&project, &[&project], 8).unwrap()
}

/// Untouched, and with every method body decoded and encoded again.
fn assert_round_trips(classes: &[StoredClass]) {
    for class in classes {
        let mut file = ClassFile::parse(&class.bytes).unwrap();
        assert!(file.to_bytes() == class.bytes, "{}", class.origin);
        for method in 0..file.methods.len() {
            if let Some(code) = file.code(method).unwrap() {
                file.set_code(method, code.clone()).unwrap();
                assert_eq!(file.code(method).unwrap(), Some(code), "{}", class.origin);
            }
        }
    }
}

/// Both reject some valid classes, so they must only read our output where they read the input:
/// classfile-parser lacks dynamic constants and modules, and cafebabe a dynamic bootstrap argument.
fn assert_others_read(input: &StoredClass, output: &[u8]) {
    let cafebabe = |bytes| cafebabe::parse_class(bytes).is_ok();
    let classfile_parser = |bytes| classfile_parser::class_parser(bytes).is_ok();
    assert!(cafebabe(output) || !cafebabe(&input.bytes), "cafebabe on {}", input.origin);
    assert!(classfile_parser(output) || !classfile_parser(&input.bytes), "classfile-parser on {}", input.origin);
}

/// Returns how many classes HotSpot could link. None may fail verification.
fn verify(checker: &Fixture, classes: &BTreeMap<&str, Vec<u8>>, class_path: &[PathBuf]) -> usize {
    let _ = fs::remove_dir_all(checker.path("woven"));
    let classes = || classes.iter().filter(|(name, _)| !name.ends_with("module-info"));
    classes().for_each(|(name, bytes)| checker.write(format!("woven/{name}.class"), bytes));
    checker.write("names", classes().map(|(name, _)| name.replace('/', ".")).collect::<Vec<_>>().join("\n"));
    let class_path = join_paths(&[&[checker.path("woven")], class_path].concat());
    let report = succeed(
        tools::jdk_tool("java")
            .arg("-cp")
            .arg(checker.path("classes"))
            .arg("Checker")
            .arg(class_path)
            .arg(checker.path("names")),
    );
    report.trim().parse().unwrap_or_else(|_| panic!("{report}"))
}

/// Puts `nops(length of the method)` before every instruction, which moves every offset in every table.
fn padded(file: &ClassFile, nops: impl Fn(usize) -> usize) -> Vec<u8> {
    let mut file = file.clone();
    for method in 0..file.methods.len() {
        let Some(code) = file.code(method).unwrap() else { continue };
        let mut editor = Editor::new(&code);
        for position in 0..code.insns.len() {
            editor.begin(position);
            (0..nops(code.insns.len())).for_each(|_| editor.push(Insn::plain(op::NOP)));
            editor.keep();
        }
        // A method that is near the size limit stays as it was.
        let _ = file.set_code(method, editor.finish());
    }
    file.to_bytes()
}

fn assert_weaves(roots: &[PathBuf], libraries: &[PathBuf], operators: &str) {
    let checker = Fixture::new("verifier", JUNIT4);
    let stored = load(roots);
    assert_round_trips(&stored);
    let program = Program::parse(&stored).unwrap();
    let mutants = find_mutants(&program, &Project { operators: vec![operators.into()], ..Project::default() }).unwrap();
    let woven = weave_program(&program, &mutants.iter().collect::<Vec<_>>()).unwrap();
    let unplaced = mutants.iter().zip(&woven.placements).filter(|(_, placement)| placement.is_none());
    let unplaced: BTreeSet<_> =
        unplaced.map(|(mutant, _)| (&program.classes[mutant.class].name, mutant.line)).collect();
    assert!(unplaced.is_empty(), "{unplaced:?}");

    let class_path = [roots, libraries].concat();
    let linked = |form: &dyn Fn(usize) -> Vec<u8>| {
        let classes: BTreeMap<_, _> =
            program.classes.iter().enumerate().map(|(index, class)| (&*class.stored.name, form(index))).collect();
        program.classes.iter().for_each(|class| assert_others_read(class.stored, &classes[&*class.stored.name]));
        verify(&checker, &classes, &class_path)
    };
    let original = linked(&|class| program.classes[class].stored.bytes.clone());
    assert!(original > program.classes.len() / 2);
    assert_eq!(linked(&|class| woven.forms[class][0].clone()), original, "probes");
    for most_forms in [2, usize::MAX] {
        // The first schema, and then the last.
        let schema = |class: usize| {
            let forms = &woven.forms[class];
            forms[forms.len().min(most_forms) - 1].clone()
        };
        assert_eq!(linked(&schema), original, "schema");
    }
    assert_eq!(linked(&|class| padded(&program.classes[class].file, |_| 1)), original, "padded");
    // The operators take turns from class to class.
    let by_class: BTreeMap<usize, &[Mutant]> =
        mutants.chunk_by(|a, b| a.class == b.class).map(|own| (own[0].class, own)).collect();
    let one_mutant = |class: usize| {
        let Some(own) = by_class.get(&class) else { return program.classes[class].stored.bytes.clone() };
        let mut turn = OPERATORS.iter().cycle().skip(class % OPERATORS.len());
        let mutant = turn.find_map(|operator| own.iter().rfind(|it| it.operator.name == operator.name));
        weave::plain(&program, mutant.unwrap()).unwrap().remove(0).1
    };
    assert_eq!(linked(&one_mutant), original, "plain");
    // Stretches the methods of a few classes to 55 KB, where long jumps must be widened.
    let stretched = |class: usize| {
        padded(&program.classes[class].file, |length| if class.is_multiple_of(40) { 55_000 / length } else { 0 })
    };
    assert_eq!(linked(&stretched), original, "stretched");
}

#[test]
fn every_class_of_java_base_round_trips() {
    let home = tools::java_home();
    let extracted = tempfile::tempdir().unwrap();
    let root = if tools::is_older_than(9) {
        home.join("jre/lib/rt.jar")
    } else {
        succeed(
            tools::jdk_tool("jimage")
                .args(["extract", "--include", "regex:/java.base/.*", "--dir"])
                .arg(extracted.path())
                .arg(home.join("lib/modules")),
        );
        extracted.path().join("java.base")
    };
    let classes = load(&[root]);
    assert!(classes.len() > 5000);
    assert_round_trips(&classes);
}

/// From Java 1.1's `jsr` in JUnit 3.8.1, through Java 5 without frames, to Java 8.
#[test]
fn woven_libraries_pass_the_verifier() {
    assert_weaves(&tools::resolve(&["junit:junit:3.8.1"]), &[], EVERYTHING);
    assert_weaves(&tools::resolve(JUNIT4), &[], EVERYTHING);
    assert_weaves(&tools::resolve(&["org.junit.platform:junit-platform-launcher:1.13.4"]), &[], STANDARD);
}

#[test]
#[ignore = "part of the matrix"]
fn jupiter_passes_the_verifier() {
    assert_weaves(&tools::resolve(&[JUNIT4, JUNIT5].concat()), &[], STANDARD);
}

/// Some of its classes have more mutants than a constant pool has room for.
#[test]
#[ignore = "part of the matrix"]
fn kotlins_library_passes_the_verifier_with_every_operator() {
    assert_weaves(&tools::resolve(KOTLIN), &[], EVERYTHING);
}

#[test]
#[ignore = "needs the corpus, which benches/corpus.py downloads"]
fn the_woven_corpus_passes_the_verifier() {
    for name in ["cli", "csv", "codec", "lang", "jfreechart", "jsoup"] {
        let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("benches/downloads").join(name);
        let libraries: Vec<PathBuf> =
            fs::read_to_string(root.join("libraries.txt")).unwrap().lines().map(PathBuf::from).collect();
        assert_weaves(&[root.join("classes"), root.join("test-classes")], &libraries, EVERYTHING);
    }
}

static SAMPLES: LazyLock<Vec<StoredClass>> = LazyLock::new(|| {
    load(&tools::resolve(JUNIT5)).into_iter().filter(|class| (1500..6000).contains(&class.bytes.len())).collect()
});

proptest! {
    #![proptest_config(ProptestConfig { cases: 1000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn a_corrupt_class_never_panics(sample: prop::sample::Index, damage in prop::collection::vec(any::<(prop::sample::Index, u8)>(), 1..4)) {
        let mut bytes = sample.get(&SAMPLES).bytes.clone();
        for (position, value) in damage {
            // The code lies behind the pool.
            let back_half = bytes.len() / 2;
            *position.get_mut(&mut bytes[back_half..]) = value;
        }
        exercise(&bytes);
    }

    #[test]
    fn a_truncated_class_is_refused(sample: prop::sample::Index, length: prop::sample::Index) {
        let bytes = &sample.get(&SAMPLES).bytes;
        prop_assert!(ClassFile::parse(&bytes[..length.index(bytes.len())]).is_err());
    }
}
