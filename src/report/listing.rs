//! An outcome laid over its sources, which is what the reports for people and for code review show.

use std::collections::HashSet;
use std::path::Path;

use rayon::prelude::*;

use super::source::{File, Mark, Origin, Sources, mark_all};
use super::text::TestName;
use crate::outcome::{Class, Explanation, Judgement, Outcome, Status};
use crate::project::repository_of;

pub struct Listing<'a> {
    pub outcome: &'a Outcome,
    pub files: Vec<ListedFile<'a>>,
    /// The root of the Git repository that the build lies in.
    repository: Option<&'a Path>,
}

pub struct ListedFile<'a> {
    /// Its mutants come by line and column.
    pub file: File<'a, (&'a Judgement, Option<Mark>)>,
    pub classes: Vec<&'a Class>,
}

/// A mutant in its file.
#[derive(Clone, Copy)]
pub struct Placed<'a> {
    pub mutant: &'a Judgement,
    pub mark: Option<&'a Mark>,
    pub file: &'a File<'a, (&'a Judgement, Option<Mark>)>,
}

enum Item<'a> {
    Mutant(&'a Judgement),
    Class(&'a Class),
}

impl<'a> ListedFile<'a> {
    fn of(File { module, package, path, source, items }: File<'a, Item<'a>>) -> Self {
        let (mut mutants, mut classes) = (Vec::new(), Vec::new());
        for item in items {
            match item {
                Item::Mutant(mutant) => mutants.push(mutant),
                Item::Class(class) => classes.push(class),
            }
        }
        let changes: Vec<_> = mutants.iter().map(|mutant| &mutant.change).collect();
        let marks = source.as_ref().map_or_else(|| vec![None; changes.len()], |source| mark_all(source, &changes));
        let mut items: Vec<_> = mutants.into_iter().zip(marks).collect();
        items.sort_by_key(|(mutant, mark)| {
            (mutant.change.line, mark.as_ref().map(|mark| (mark.line, mark.columns.start)))
        });
        Self { file: File { module, package, path, source, items }, classes }
    }

    pub fn mutants(&self) -> impl Iterator<Item = Placed<'_>> {
        self.file.items.iter().map(|(mutant, mark)| Placed { mutant, mark: mark.as_ref(), file: &self.file })
    }
}

impl<'a> Listing<'a> {
    pub fn of(outcome: &'a Outcome) -> Self {
        let mutants = outcome.mutants.iter().map(|mutant| (Origin::of(&mutant.change), Item::Mutant(mutant)));
        let classes = (outcome.classes.iter())
            .map(|class| (Origin::new(&class.module, class.file.as_deref(), &class.name), Item::Class(class)));
        let files = Sources::new(&outcome.root, &outcome.modules).gather(mutants.chain(classes));
        Self {
            outcome,
            files: files.into_par_iter().map(ListedFile::of).collect(),
            repository: repository_of(&outcome.root),
        }
    }

    pub fn mutants(&self) -> impl Iterator<Item = Placed<'_>> {
        self.files.iter().flat_map(ListedFile::mutants)
    }

    /// Those that survived or have no coverage. One test often kills several, so each method gets a turn first, then
    /// each line; within a turn, the quickest to act on come first.
    pub fn undetected_by_priority(&self) -> Vec<Placed<'_>> {
        let mut mutants: Vec<Placed> = self.mutants().filter(|placed| placed.mutant.status.is_undetected()).collect();
        mutants.sort_by_key(|placed| match (placed.mutant.status, &placed.mutant.explanation) {
            (Status::NoCoverage, _) => 4,
            (_, Some(Explanation::OnlyWork { .. } | Explanation::TestsLeftOut)) => 3,
            (_, Some(Explanation::Unchecked { difference: Some(_) })) => 0,
            (_, Some(Explanation::NoValueThatMatters { lack: Some(_), .. })) => 1,
            _ => 2,
        });
        let (mut methods, mut lines) = (HashSet::new(), HashSet::new());
        let mut with_turns: Vec<(u8, Placed)> = (mutants.into_iter())
            .map(|placed| {
                let change = &placed.mutant.change;
                let is_first_in_method = methods.insert((&change.class, &change.method, &change.descriptor));
                let is_first_on_line = lines.insert((&placed.file.path, placed.line()));
                (u8::from(!is_first_in_method) + u8::from(!is_first_on_line), placed)
            })
            .collect();
        with_turns.sort_by_key(|(turn, _)| *turn);
        with_turns.into_iter().map(|(_, placed)| placed).collect()
    }

    /// The path that a code host knows a mutant's file by.
    pub fn path_in_repository(&self, placed: Placed) -> String {
        let path = self.outcome.root.join(&placed.file.path);
        let below = self.repository.filter(|_| placed.file.source.is_some()).and_then(|it| path.strip_prefix(it).ok());
        below
            .map_or_else(|| placed.file.path.clone(), |it| it.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/"))
    }

    /// What is known of a mutant's verdict, a sentence at a time.
    pub fn explain(&self, mutant: &Judgement) -> Vec<String> {
        let short = |name: &str| TestName::of(name).short();
        let closest: Vec<String> =
            mutant.closest_tests.iter().map(|&test| short(self.outcome.test_name(test))).collect();
        let sentences = [
            mutant.explanation.as_ref().map(|explanation| capitalised(&explanation.to_string()) + "."),
            (!closest.is_empty()).then(|| format!("Closest tests: {}.", closest.join(", "))),
            mutant.explanation.as_ref().map(|explanation| explanation.advice().to_owned()),
        ];
        sentences.into_iter().flatten().collect()
    }

    /// The verdict, the change and the explanation, as one paragraph.
    pub fn message(&self, placed: Placed) -> String {
        let Judgement { status, change, .. } = placed.mutant;
        let edit = placed.edit().map(|(old, new)| match new {
            "" => format!(" (`{old}` is removed)"),
            _ => format!(" (`{old}` becomes `{new}`)"),
        });
        let verdict = capitalised(&status.to_string());
        let headline = format!("{verdict}: {}{} [{}].", change.description, edit.unwrap_or_default(), change.id);
        [vec![headline], self.explain(placed.mutant)].concat().join(" ")
    }
}

impl<'a> Placed<'a> {
    /// The line to show it on, which is zero without debug information.
    pub fn line(self) -> usize {
        self.mark.map_or(self.mutant.change.line.into(), |mark| mark.line)
    }

    pub fn source_line(self) -> Option<&'a str> {
        self.file.source.as_ref()?.line(self.line())
    }

    /// The text before and after the change, where both are certain.
    pub fn edit(self) -> Option<(&'a str, &'a str)> {
        let mark = self.mark?;
        Some((&self.source_line()?[mark.columns.clone()], mark.replacement.as_deref()?))
    }

    /// In bytes: the marked text, or else the whole line without its indentation.
    pub fn columns(self) -> Option<std::ops::Range<usize>> {
        let line = self.source_line()?.trim_end();
        Some(self.mark.map_or(line.len() - line.trim_start().len()..line.len(), |mark| mark.columns.clone()))
    }
}

pub fn capitalised(text: &str) -> String {
    let mut characters = text.chars();
    characters.next().into_iter().flat_map(char::to_uppercase).chain(characters).collect()
}
