//! The mutants that users have declared equivalent, in their sources or in the ignore file.

mod comments;
mod ignore_file;

use std::collections::{BTreeMap, HashSet};

use anyhow::Result;

use super::{EVERYTHING, Filtered, Mutant, find_mutants};
use crate::project::{Class, Program, Project, folder_of, top_level_name};
use comments::Comment;
pub use ignore_file::IgnoreFile;

pub struct Declarations {
    file: IgnoreFile,
    /// By line.
    comments: BTreeMap<u16, Vec<Comment>>,
}

impl Declarations {
    pub fn read(project: &Project) -> Result<Self> {
        let mut comments: BTreeMap<u16, Vec<Comment>> = BTreeMap::new();
        comments::read(project)?
            .into_iter()
            .for_each(|comment| comments.entry(comment.line).or_default().push(comment));
        Ok(Self { file: IgnoreFile::read(&project.root)?, comments })
    }

    pub fn is_empty(&self) -> bool {
        self.file.entries.is_empty() && self.comments.is_empty()
    }

    fn comments_on(&self, program: &Program, mutant: &Mutant) -> impl Iterator<Item = &Comment> {
        let applies = |comment: &&Comment| {
            mutant.source_file.clone().or_else(|| program.classes[mutant.class].source_path()).as_ref()
                == Some(&comment.file)
                && (comment.operators.is_empty()
                    || comment.operators.iter().any(|name| mutant.operator.answers_to(name)))
        };
        self.comments.get(&mutant.line).into_iter().flatten().filter(applies)
    }

    pub(super) fn label(&self, program: &Program, mutant: &Mutant) -> Option<Filtered> {
        let in_file = self.file.entries.get(&mutant.id).map(|entry| &entry.reason);
        let reason = in_file.or_else(|| self.comments_on(program, mutant).next().map(|comment| &comment.reason))?;
        Some(Filtered::equivalent(format!("declared: {reason}")))
    }

    /// For each declaration that concerns this module: where it stands, and whether any operator
    /// gives a mutant that it matches, whatever the project has chosen to mutate.
    pub fn check(&self, program: &Program, project: &Project) -> Result<Vec<(String, bool)>> {
        let own =
            || program.classes.iter().filter(|class| class.stored.is_main && class.stored.module == project.module);
        let files: HashSet<String> = own().filter_map(Class::source_path).collect();
        let packages: HashSet<&str> = own().map(|class| folder_of(&class.stored.name)).collect();
        let comments = || self.comments.values().flatten().filter(|comment| files.contains(&comment.file));
        // An entry for a package that is not here may be another module's.
        let entries = || {
            self.file.entries.iter().filter(|(_, entry)| packages.contains(folder_of(&entry.class.replace('.', "/"))))
        };

        let commented: HashSet<&String> = comments().map(|comment| &comment.file).collect();
        let named: HashSet<&str> = entries().map(|(_, entry)| top_level_name(&entry.class)).collect();
        let is_concerned = |class: &&Class| {
            named.contains(class.top_level_name()) || class.source_path().is_some_and(|file| commented.contains(&file))
        };
        let nests: HashSet<String> =
            own().filter(is_concerned).map(|class| format!("{}*", class.top_level_name())).collect();
        let everything = Project {
            target_classes: nests.into_iter().collect(),
            exclude_classes: Vec::new(),
            exclude_methods: Vec::new(),
            operators: vec![EVERYTHING.into()],
            ..project.clone()
        };
        let mutants =
            if everything.target_classes.is_empty() { Vec::new() } else { find_mutants(program, &everything)? };

        let ids: HashSet<_> = mutants.iter().map(|mutant| mutant.id).collect();
        let matched: HashSet<&String> =
            mutants.iter().flat_map(|mutant| self.comments_on(program, mutant)).map(|comment| &comment.place).collect();
        let comments = comments().map(|comment| (comment.place.clone(), matched.contains(&comment.place)));
        Ok(comments.chain(entries().map(|(id, entry)| (entry.place.clone(), ids.contains(id)))).collect())
    }
}
