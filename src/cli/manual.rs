//! `mutabyte completions` and `mutabyte man`, from the flags' one definition.

use std::io::{Write, stdout};

use anyhow::Result;
use clap_complete::Shell;
use clap_mangen::Man;

use super::invocation::definition;
use crate::exit::Exit;

pub fn completions(shell: Shell) -> Result<Exit> {
    // It would panic on a closed pipe.
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut definition(), "mutabyte", &mut script);
    stdout().write_all(&script)?;
    Ok(Exit::Done)
}

/// One page, with a section for each command.
pub fn man() -> Result<Exit> {
    let (mut program, out) = (definition().disable_help_subcommand(true), &mut stdout().lock());
    program.build();
    let page = Man::new(program.clone());
    page.render_title(out)?;
    page.render_name_section(out)?;
    page.render_synopsis_section(out)?;
    for command in program.get_subcommands() {
        let mut section = Vec::new();
        let page = Man::new(command.clone());
        page.render_description_section(&mut section)?;
        page.render_options_section(&mut section)?;
        let text = String::from_utf8_lossy(&section).replace(".SH DESCRIPTION\n", "").replace(".SH ", ".SS ");
        write!(out, ".SH \"mutabyte {}\"\n{text}", command.get_name())?;
    }
    Ok(Exit::Done)
}
