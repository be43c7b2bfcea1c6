//! A command line, filled in from `mutabyte.toml` and then from settings for Pitest. Each flag is declared
//! once, for clap, and both of these become flags.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use anyhow::Result;
use clap::parser::ValueSource;
use clap::{Arg, ArgMatches, CommandFactory, FromArgMatches};

use super::{Command, config};

/// The project's folder, for the commands that take no other word.
const FOLDER: &str = "folder";

/// A flag's long name, and its values. One that takes none has none.
pub type Flag = (String, Vec<OsString>);

#[derive(Clone)]
pub struct Invocation {
    words: Vec<OsString>,
    matches: ArgMatches,
}

pub fn definition() -> clap::Command {
    Command::command().mut_subcommands(|command| {
        let takes_folder =
            command.get_arguments().any(|arg| arg.get_id() == "dir") && command.get_positionals().next().is_none();
        let folder =
            Arg::new(FOLDER).value_name("DIR").value_parser(clap::value_parser!(PathBuf)).help("The same as --dir");
        if takes_folder { command.arg(folder.help_heading(None)) } else { command }
    })
}

impl Invocation {
    /// Exits, as clap does, on a mistake in the words.
    pub fn without_config(words: Vec<OsString>) -> Self {
        Self { matches: definition().get_matches_from(&words), words }
    }

    pub fn parse(words: Vec<OsString>) -> Result<Self> {
        let mut invocation = Self::without_config(words);
        if let Some(folder) = invocation.path(FOLDER) {
            invocation = invocation.or(vec![("dir".into(), vec![folder.into()])])?;
        }
        let name = invocation.matches.subcommand_name().unwrap_or_default().to_owned();
        let flags = config::read(invocation.path("dir").as_deref().unwrap_or(Path::new("")), &name)?;
        invocation.or(flags)
    }

    fn arguments(&self) -> &ArgMatches {
        self.matches.subcommand().map_or(&self.matches, |(_, arguments)| arguments)
    }

    fn path(&self, id: &str) -> Option<PathBuf> {
        self.arguments().try_get_one::<PathBuf>(id).ok()?.cloned()
    }

    pub fn has(&self, long: &str) -> bool {
        let id = long.replace('-', "_");
        self.arguments().ids().any(|known| *known == *id)
            && self.arguments().value_source(&id) == Some(ValueSource::CommandLine)
    }

    /// Adds the flags that it does not have yet.
    pub fn or(mut self, flags: Vec<Flag>) -> Result<Self> {
        // A minimum of the user's own is exact, whatever Pitest's would be.
        let has_minimum = ["min-score", "min-strength", "min-coverage"].iter().any(|flag| self.has(flag));
        let is_wanted = |flag: &Flag| !(self.has(&flag.0) || has_minimum && flag.0 == "pitest-rounding");
        let added: Vec<OsString> = flags.into_iter().filter(is_wanted).flat_map(|flag| words_of(&flag)).collect();
        if !added.is_empty() {
            self.words.splice(2..2, added);
            self.matches = definition()
                .try_get_matches_from(&self.words)
                .map_err(|error| crate::exit::bad_input!("{}", config::complaint(&error)))?;
        }
        Ok(self)
    }

    pub fn command(&self) -> Result<Command> {
        Ok(Command::from_arg_matches(&self.matches)?)
    }

    /// Whether the result depends on a file or a revision that a build tool cannot know of.
    pub fn reaches_outside(&self) -> bool {
        let definition = definition();
        let flags = definition.get_subcommands().flat_map(clap::Command::get_arguments);
        let mut outside = flags.filter(|arg| config::takes_path(arg) || config::value_name(arg) == "REF");
        self.has("no-cache")
            || self.has("survivors")
            || outside.any(|arg| arg.get_long().is_some_and(|long| self.has(long)))
    }
}

pub fn words_of((long, values): &Flag) -> Vec<OsString> {
    let with_value = |value: &OsString| [format!("--{long}=").as_ref(), value.as_os_str()].into_iter().collect();
    if values.is_empty() { vec![format!("--{long}").into()] } else { values.iter().map(with_value).collect() }
}
