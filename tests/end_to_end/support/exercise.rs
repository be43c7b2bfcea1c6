//! Shared with the fuzz target.

use mutabyte::classfile::{ClassFile, text};
use mutabyte::mutate::{EVERYTHING, find_mutants};
use mutabyte::project::{Program, Project, StoredClass};
use mutabyte::weave::{plain, weave_program};

/// Reads, mutates and weaves any bytes. They may be refused, but what is written must read back.
pub fn exercise(bytes: &[u8]) {
    let Ok(file) = ClassFile::parse(bytes) else { return };
    assert!(file.to_bytes() == bytes);
    let stored = [StoredClass {
        name: text(file.name()).into(),
        bytes: bytes.to_vec(),
        is_main: true,
        is_test: true,
        ..StoredClass::default()
    }];
    let program = Program::parse(&stored).unwrap();
    let project = Project { operators: vec![EVERYTHING.into()], ..Project::default() };
    let Ok(mutants) = find_mutants(&program, &project) else { return };
    let woven = weave_program(&program, &mutants.iter().collect::<Vec<_>>()).map(|woven| woven.forms.concat());
    for output in mutants
        .iter()
        .take(3)
        .filter_map(|mutant| plain(&program, mutant).ok())
        .flatten()
        .map(|(_, bytes)| bytes)
        .chain(woven.unwrap_or_default())
    {
        ClassFile::parse(&output).unwrap();
    }
}
