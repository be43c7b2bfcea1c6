//! `mutabyte density`.

use std::collections::BTreeMap;
use std::io::{Write, stdout};

use anyhow::Result;
use clap::Args;

use crate::cli::load::each_module;
use crate::cli::output::create_output_directory;
use crate::cli::project::ProjectArgs;
use crate::exit::{Exit, bad_input};
use crate::mutate::{Body, Mutant};
use crate::outcome::{Change, Module};
use crate::project::{Build, Class, Program, Project, Selector};
use crate::report::console::printable;
use crate::report::density::{Density, DensityFormat, Sighting, write_tables};
use crate::report::save;
use crate::report::source::{Origin, Sources};

const DEFAULT_SERIES: [&str; 2] = ["traditional", "null"];

#[derive(Args)]
pub struct DensityArgs {
    /// The reports to write, beside the tables on standard output
    #[arg(long, value_delimiter = ',', default_value = "html", value_name = "FORMATS", ignore_case = true)]
    format: Vec<DensityFormat>,
    /// How many files and lines the tables show
    #[arg(long, default_value_t = 20, value_name = "COUNT")]
    top: usize,
    #[command(flatten)]
    project: ProjectArgs,
}

/// By module, file and class.
type Sightings = BTreeMap<(String, Option<String>, String), Vec<Sighting>>;

/// Gives the default operators to the modules that choose none. Each name that is chosen is one series.
fn choose_series(build: &mut Build) -> Vec<String> {
    let mut series: Vec<String> = Vec::new();
    for project in &mut build.projects {
        if project.operators.iter().all(|name| name.starts_with('-')) {
            project.operators.extend(DEFAULT_SERIES.map(String::from));
        }
        for name in project.operators.iter().filter(|name| !name.starts_with('-')) {
            if !series.iter().any(|known| known.eq_ignore_ascii_case(name)) {
                series.push(name.clone());
            }
        }
    }
    series
}

fn sight_code(class: &Class) -> Result<Vec<Sighting>> {
    let mut bodies = Body::decode_all(&class.file).map_err(|error| class.unreadable(&error))?;
    bodies.retain(|body| body.method.name != b"<clinit>" && body.is_in_source());
    Ok(bodies.iter().flat_map(|body| body.code.line_starts()).map(|(_, line)| Sighting::Code { line }).collect())
}

fn sight(
    sightings: &mut Sightings,
    series: &[String],
    project: &Project,
    program: &Program,
    mutants: &[Mutant],
) -> Result<()> {
    let wanted = Selector::new(&project.target_classes, &project.exclude_classes)?;
    for class in program.classes.iter().filter(|class| class.stored.is_main && wanted.accepts(&class.name)) {
        let file = class.source_path();
        sightings.entry((project.module.clone(), file, class.name.clone())).or_default().extend(sight_code(class)?);
    }
    let mut series_of = BTreeMap::new();
    for mutant in mutants.iter().filter(|mutant| mutant.filtered.is_none()) {
        let first_with_it = || series.iter().position(|name| mutant.operator.answers_to(name));
        let series = *series_of.entry(mutant.operator.name).or_insert_with(first_with_it);
        let Change { module, file, class, line, .. } = Change::of(mutant, program);
        sightings
            .entry((module, file, class))
            .or_default()
            .extend(series.map(|series| Sighting::Mutant { line, series }));
    }
    Ok(())
}

pub fn density(args: DensityArgs) -> Result<Exit> {
    let mut build = args.project.into_build()?;
    let series = &choose_series(&mut build);
    let mut sightings = Sightings::new();
    each_module(&build, |project, program, mutants| sight(&mut sightings, series, project, program, &mutants))?
        .require_some()?;
    let sightings = sightings.iter().flat_map(|((module, file, class), sightings)| {
        sightings.iter().map(|&sighting| (Origin::new(module, file.as_deref(), class), sighting))
    });
    let density = &Density::of(&Sources::new(&build.root, &Module::all_of(&build)), series, sightings);
    if !density.has_lines() {
        return Err(bad_input!("the classes have no line numbers, which density needs. Compile them without -g:none."));
    }

    create_output_directory(&build.report_dir, &build)?;
    let paths: Vec<_> = args.format.iter().map(|format| build.report_dir.join(format.file_name())).collect();
    args.format.iter().zip(&paths).try_for_each(|(format, path)| save(path, |out| format.write(out, density)))?;
    let mut out = stdout().lock();
    write_tables(&mut out, density, args.top)?;
    paths.iter().try_for_each(|path| writeln!(out, "Wrote {}", printable(&path.to_string_lossy())))?;
    Ok(Exit::Done)
}
