//! The definition of a right verdict: the plain mutant, a fresh JVM, and every test.

use std::collections::BTreeMap;

use anyhow::Result;
use rayon::prelude::*;

use super::bench::{Bench, Place, Switch, Trial, Workshop};
use super::{Settings, Verdict, limits, share_out};
use crate::baseline::{Baseline, Tree, UNMUTATED_FORM};
use crate::jvm::protocol::Launch;
use crate::jvm::{Forms, JavaHome, Launcher, WorkerSettings};
use crate::mutate::Mutant;
use crate::plan::{Rung, Stage, isolate, launches};
use crate::project::{Program, Project};
use crate::weave;

pub struct Reference<'a> {
    pub project: &'a Project,
    pub java: &'a JavaHome,
    pub program: &'a Program<'a>,
    pub test_classes: &'a [String],
    pub settings: Settings,
}

impl Reference<'_> {
    /// Calls `on_verdict` with each mutant, its verdict and the name of its killer, as they come. It judges none unless
    /// the unmutated run `is_of_use`.
    pub fn verify(
        &self,
        mutants: &[&Mutant],
        workers: WorkerSettings,
        is_of_use: impl Fn(&Tree) -> bool,
        on_verdict: &(dyn Fn(&Mutant, Verdict, Option<String>) + Sync),
    ) -> Result<()> {
        let Self { project, java, program, test_classes, settings } = *self;
        let plain: Vec<_> = mutants.par_iter().map(|mutant| weave::plain(program, mutant)).collect::<Result<_>>()?;
        let mut forms: BTreeMap<&str, Vec<Vec<u8>>> = BTreeMap::new();
        let mut place = |(class, bytes): (usize, Vec<u8>)| {
            let stored = program.classes[class].stored;
            let forms = forms.entry(&stored.name).or_insert_with(|| vec![stored.bytes.clone()]);
            forms.push(bytes);
            (class, forms.len() - 1)
        };
        let placed: Vec<Vec<_>> =
            plain.into_iter().map(|classes| classes.into_iter().map(&mut place).collect()).collect();
        let switches = placed.iter().enumerate().map(|(number, forms)| Switch { number, program, forms }).collect();
        let classes: Vec<Forms> = forms.iter().map(|(name, forms)| (*name, &forms[..])).collect();
        let launcher = Launcher::new(project, java, program, &classes, 0, workers)?;
        let baseline = Baseline::plain(&launcher, test_classes)?;
        let tree = &baseline.tree;
        if !is_of_use(tree) {
            return Ok(());
        }

        let limits = limits::reference(settings.timeout, tree.roots().map(|root| tree.nodes[root].longest).sum());
        let stages = isolate(tree, Stage::new(Rung::WholeSuite, tree.roots().collect()));
        let jvms: Vec<Vec<Launch>> = stages.iter().map(|stage| launches(tree, stage)).collect();
        let workshop = Workshop::new(&launcher, &baseline, UNMUTATED_FORM, None);
        let benches = (0..settings.most_workers().min(mutants.len())).map(|_| Bench::new(&workshop, None)).collect();
        share_out(benches, switches, |bench, switch| {
            let mut judge = || {
                let mut refusal = None;
                for launches in &jvms {
                    let report = bench.run(Trial {
                        place: Place::NewJvm,
                        mutant: Some(switch),
                        limits,
                        launches,
                        set_aside: &[],
                        may_fail: &[],
                    })?;
                    refusal = refusal.or(report.refusal);
                    if report.setback.is_some() {
                        return Ok(Verdict::of(report.setback, refusal));
                    }
                }
                Ok(Verdict::of(None, refusal))
            };
            let verdict = Verdict::or_error(judge())?;
            let killer = verdict.killer.map(|node| tree.name(node));
            on_verdict(mutants[switch.number], verdict, killer);
            Ok(())
        })
    }
}
