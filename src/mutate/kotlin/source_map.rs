//! Tells where each instruction of a Kotlin class was written, from its source map (JSR 45).

use std::collections::HashMap;
use std::ops::Range;

use crate::classfile::{ClassFile, Nesting};
use crate::mutate::Body;
use crate::project::Program;

const MAX_NESTING: usize = 64;

#[derive(Clone, Copy)]
pub enum Origin<'c> {
    /// Written for this class, perhaps in another file than the class names.
    Own { line: u16, file: Option<&'c str> },
    /// A copy from an inline function in the class with this internal name.
    Inlined { class: &'c str, line: u16 },
}

/// Lines of a class, the first source line that they stand for, and its file's name and class.
struct Mapping<'c> {
    lines: Range<u32>,
    first_source_line: u32,
    file: &'c str,
    class: &'c str,
}

pub struct Origins<'c> {
    /// The first one covers the class's own file, line for line.
    mappings: Vec<Mapping<'c>>,
    /// For an inline function's anonymous class that was copied for one caller: that caller's file.
    copied_into: Option<&'c [u8]>,
}

impl<'c> Origins<'c> {
    /// `None` if nothing was inlined.
    pub fn of(program: &'c Program<'c>, class: &'c ClassFile<'c>) -> Option<Self> {
        let map = std::str::from_utf8(class.attribute(&class.attributes, b"SourceDebugExtension")?).ok()?;
        let (files, lines) = map.split_once("*S Kotlin\n*F\n")?.1.split_once("*L\n")?;
        let files: Vec<&str> = files.lines().collect();
        let file = |entry: &[&'c str; 2]| {
            let (number, name) = entry[0].strip_prefix("+ ")?.split_once(' ')?;
            Some((number, (name, entry[1])))
        };
        let files: HashMap<&str, (&str, &str)> = files.as_chunks().0.iter().map(file).collect::<Option<_>>()?;
        // source#file,count:start
        let mapping = |entry: &str| {
            let (source, rest) = entry.split_once('#')?;
            let (file, start) = rest.split_once(':')?;
            let (file, count) = file.split_once(',').unwrap_or((file, "1"));
            let (&(file, class), start) = (files.get(file)?, start.parse::<u32>().ok()?);
            let lines = start..start.checked_add(count.parse().ok()?)?;
            Some(Mapping { lines, first_source_line: source.parse().ok()?, file, class })
        };
        let mappings = lines.lines().take_while(|line| !line.starts_with('*')).map(mapping).collect::<Option<_>>()?;
        let outer = |class: &&'c ClassFile<'c>| match class.nesting() {
            Nesting::InMethod(method) => program.find(method.owner).map(|outer| &program.classes[outer].file),
            _ => None,
        };
        let caller = std::iter::successors(Some(class), outer).take(MAX_NESTING).find(|class| !is_copy(class));
        let copied_into = is_copy(class).then(|| caller.and_then(ClassFile::source_file).unwrap_or_default());
        Some(Self { mappings, copied_into })
    }

    /// Whether the whole class is a copy, so that its methods keep their names and their returns.
    pub fn is_copied_class(&self) -> bool {
        self.copied_into.is_some()
    }

    pub fn classes(&self) -> impl Iterator<Item = &'c str> {
        self.mappings.iter().skip(usize::from(!self.is_copied_class())).map(|mapping| mapping.class)
    }

    pub fn at(&self, body: &Body, position: usize) -> Origin<'c> {
        let line = u32::from(body.line(position));
        let Some(index) = self.mappings.iter().position(|mapping| mapping.lines.contains(&line)) else {
            return Origin::Own { line: body.line(position), file: None };
        };
        let Mapping { ref lines, first_source_line, file, class } = self.mappings[index];
        let line = first_source_line.wrapping_add(line - lines.start) as u16;
        match self.copied_into {
            None if index == 0 => Origin::Own { line, file: None },
            Some(caller) if index > 0 && file.as_bytes() == caller && is_in_lambda(body, position) => {
                Origin::Own { line, file: Some(file) }
            }
            _ => Origin::Inlined { class, line },
        }
    }
}

fn is_copy(class: &ClassFile) -> bool {
    class.name().windows(9).any(|part| part == b"$inlined$")
}

/// The compiler declares a variable around each inlined function, `$i$f$...`, and lambda, `$i$a$...`.
fn is_in_lambda(body: &Body, position: usize) -> bool {
    let innermost =
        body.inline_scopes().filter(|(_, scope)| scope.contains(&position)).max_by_key(|(_, scope)| scope.start);
    innermost.is_some_and(|(name, _)| name.starts_with(b"$i$a$"))
}
