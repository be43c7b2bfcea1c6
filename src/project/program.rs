//! The project's own classes, parsed, with look-ups across them.

use anyhow::Result;
use foldhash::HashMap;
use rayon::prelude::*;

use super::{Project, Selector, StoredClass};
use crate::classfile::{ClassFile, MemberRef, Nesting, access, text};
use crate::exit::bad_input;

/// Bounds walks up a hierarchy that corrupt classes could make circular.
const MAX_ANCESTORS: usize = 256;

pub struct Class<'a> {
    pub stored: &'a StoredClass,
    pub file: ClassFile<'a>,
    /// As `Class.getName` gives it.
    pub name: String,
    /// The program-wide number of its first method.
    pub first_method: usize,
}

pub struct Program<'a> {
    pub classes: Vec<Class<'a>>,
    pub method_count: usize,
    by_name: HashMap<&'a [u8], usize>,
    lineages: Vec<Vec<usize>>,
}

impl Class<'_> {
    /// The error for a class that turns out to be malformed.
    pub fn unreadable(&self, error: &anyhow::Error) -> anyhow::Error {
        unreadable(self.stored, error)
    }

    pub fn top_level_name(&self) -> &str {
        top_level_name(&self.name)
    }

    /// Its package's folders and its source file's name, which need not be where that lies. `None` without debug information.
    pub fn source_path(&self) -> Option<String> {
        Some([folder_of(&self.stored.name), &text(self.file.source_file()?)].concat())
    }
}

pub fn top_level_name(class: &str) -> &str {
    class.split('$').next().unwrap_or_default()
}

/// The package of an internal name, with its last slash.
pub fn folder_of(class: &str) -> &str {
    &class[..class.rfind('/').map_or(0, |slash| slash + 1)]
}

fn unreadable(stored: &StoredClass, error: &anyhow::Error) -> anyhow::Error {
    bad_input!("cannot read {}: {error:#}. Rebuild the project, or remove that file.", stored.origin)
}

impl<'a> Program<'a> {
    pub fn parse(stored: &'a [StoredClass]) -> Result<Self> {
        let parse = |stored: &'a StoredClass| {
            Ok((stored, ClassFile::parse(&stored.bytes).map_err(|error| unreadable(stored, &error))?))
        };
        let parsed: Vec<_> = stored.par_iter().map(parse).collect::<Result<_>>()?;
        let mut program =
            Self { classes: Vec::new(), method_count: 0, by_name: HashMap::default(), lineages: Vec::new() };
        // A class file in the wrong folder is only a resource: the JVM could not load it.
        for (stored, file) in parsed.into_iter().filter(|(stored, file)| text(file.name()) == stored.name) {
            let first_method = program.method_count;
            program.method_count += file.methods.len();
            program.by_name.insert(stored.name.as_bytes(), program.classes.len());
            program.classes.push(Class { stored, file, name: stored.name.replace('/', "."), first_method });
        }
        program.lineages = (0..program.classes.len()).map(|class| program.trace_lineage(class)).collect();
        Ok(program)
    }

    pub fn find(&self, internal_name: &[u8]) -> Option<usize> {
        self.by_name.get(internal_name).copied()
    }

    /// The class of a method with this program-wide number.
    pub fn owner_of(&self, method: usize) -> &Class<'a> {
        &self.classes[self.classes.partition_point(|class| class.first_method <= method) - 1]
    }

    /// A class and then its supertypes, as far as the program has them.
    pub fn lineage(&self, internal_name: &[u8]) -> Vec<usize> {
        self.ancestry(internal_name).collect()
    }

    fn ancestry(&self, internal_name: &[u8]) -> impl Iterator<Item = usize> {
        self.find(internal_name).into_iter().flat_map(|class| self.lineages[class].iter().copied())
    }

    fn trace_lineage(&self, class: usize) -> Vec<usize> {
        let mut lineage = vec![class];
        let mut next = 0;
        while next < lineage.len().min(MAX_ANCESTORS) {
            let file = &self.classes[lineage[next]].file;
            for parent in
                [file.super_name()].into_iter().chain(file.interface_names()).filter_map(|name| self.find(name))
            {
                if !lineage.contains(&parent) {
                    lineage.push(parent);
                }
            }
            next += 1;
        }
        lineage
    }

    /// The class and method that a reference names, if the program declares it.
    pub fn resolve_method(&self, method: MemberRef) -> Option<(usize, usize)> {
        let declared =
            |class: usize| Some((class, self.classes[class].file.find_method(method.name, method.descriptor)?));
        self.ancestry(method.owner).find_map(declared)
    }

    /// The class and field that a reference names, if the program declares it.
    pub fn resolve_field(&self, field: MemberRef) -> Option<(usize, usize)> {
        let declared = |class: usize| {
            Some((class, self.classes[class].file.fields.iter().position(|member| member.name == field.name)?))
        };
        self.ancestry(field.owner).find_map(declared)
    }

    /// The classes to offer to the test frameworks, which have the last word on what is a test.
    pub fn test_candidates(&self, project: &Project) -> Result<Vec<String>> {
        let selector = Selector::new(&project.target_tests, &project.exclude_tests)?;
        let is_in_build = project.test_filter.class_test()?;
        let stands_alone = |file: &ClassFile| match file.nesting() {
            Nesting::TopLevel => true,
            Nesting::Member { access: flags, .. } => flags & access::STATIC != 0 && flags & access::PRIVATE == 0,
            Nesting::InMethod(_) => false,
        };
        let is_candidate = |class: &&Class| {
            class.stored.is_test
                && class.file.access & (access::INTERFACE | access::ABSTRACT | access::SYNTHETIC) == 0
                && !class.name.ends_with("-info")
                && stands_alone(&class.file)
                && is_in_build(&class.stored.name)
                && selector.accepts_either(&class.name, class.top_level_name())
        };
        Ok(self.classes.iter().filter(is_candidate).map(|class| class.name.clone()).collect())
    }
}
