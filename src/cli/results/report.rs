//! `mutabyte report`.

use std::path::{Path, PathBuf};

use anyhow::Result;
use clap::Args;

use super::saved::SavedArgs;
use crate::cli::output::create_output_directory;
use crate::cli::publish::PublishArgs;
use crate::exit::Exit;
use crate::project::{Build, Project};

#[derive(Args)]
pub struct ReportArgs {
    /// A mutabyte.json, or its directory. The reports go beside it, unless --report-dir is given too
    #[arg(value_name = "FILE")]
    result: Option<PathBuf>,
    #[command(flatten)]
    saved: SavedArgs,
    #[command(flatten)]
    publish: PublishArgs,
}

pub fn report(args: ReportArgs) -> Result<Exit> {
    let publisher = args.publish.check()?;
    let (path, outcome) = &args.saved.load(args.result.as_deref())?;
    let beside = path.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."));
    let directory = args.saved.report_dir.as_deref().unwrap_or(beside);
    let sources = outcome.modules.iter().flat_map(|module| &module.sources).map(|root| outcome.root.join(root));
    let projects = vec![Project { sources: sources.collect(), ..Project::default() }];
    create_output_directory(directory, &Build { projects, ..Build::default() })?;
    publisher.for_saved(outcome, path, directory)?.publish(outcome, directory)
}
