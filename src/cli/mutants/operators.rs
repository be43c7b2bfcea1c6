//! `mutabyte operators`.

use std::io::{Write, stdout};

use anyhow::Result;
use clap::Args;

use crate::exit::Exit;
use crate::mutate::{GROUPS, OPERATORS, select_operators};

#[derive(Args)]
pub struct OperatorsArgs {
    /// Show only what these names would choose as --operators
    #[arg(value_delimiter = ',', allow_hyphen_values = true, value_name = "NAMES")]
    names: Vec<String>,
}

pub fn operators(args: &OperatorsArgs) -> Result<Exit> {
    let mut out = stdout().lock();
    let shown = if args.names.is_empty() { OPERATORS.iter().collect() } else { select_operators(&args.names)? };
    for operator in shown {
        let groups: Vec<&str> = GROUPS.iter().filter(|group| group.holds(operator)).map(|group| group.name).collect();
        let (before, after) = operator.example;
        writeln!(out, "{} ({})", operator.name, groups.join(", "))?;
        writeln!(out, "    {}:  {before}  ->  {after}", operator.explanation)?;
    }
    if args.names.is_empty() {
        writeln!(out, "\nGroups:")?;
        for group in &GROUPS {
            writeln!(out, "    {:<21}{}", group.name, group.explanation)?;
        }
        writeln!(out, "\nChoose by name or group, and subtract with a minus sign: --operators=STRONGER,modern,-MATH")?;
    }
    Ok(Exit::Done)
}
