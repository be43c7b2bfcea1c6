//! Line, branch and block coverage: probes in the baseline's form, and what their counters mean.

mod compiler;
mod flow;
mod lines;
mod probes;

use std::ops::Range;
use std::sync::atomic::{AtomicBool, Ordering};

use anyhow::Result;
use rayon::prelude::*;

use crate::mutate::{Body, pitest_positions};
use crate::project::{Class, Program};
pub use compiler::is_made_by_compiler;
use flow::Flow;
pub use lines::Measured;
pub(super) use probes::MethodProbes;

/// Which counters each method's probes have.
#[derive(Default)]
pub struct Layout {
    /// The classes that get probes, ascending.
    pub classes: Vec<usize>,
    pub counters: Range<usize>,
    /// Whether Pitest's blocks get probes too.
    by_block: bool,
    /// By program-wide method number.
    methods: Vec<Option<MethodCounters>>,
}

struct MethodCounters {
    first: usize,
    count: usize,
    /// Whether the method had room for them.
    is_woven: AtomicBool,
}

/// One of Pitest's blocks.
pub struct BlockProbe {
    pub counter: usize,
    pub lines: Vec<u16>,
}

impl Layout {
    /// Numbers the probes of `classes` from `first` on.
    pub fn new(program: &Program, classes: Vec<usize>, first: usize, by_block: bool) -> Result<Self> {
        let sizes_in = |&class: &usize| {
            let class = &program.classes[class];
            let bodies = Body::decode_all(&class.file).map_err(|error| class.unreadable(&error))?;
            let size = |body: &Body| (class.first_method + body.index, MethodProbes::new(body, 0, by_block).counters());
            Ok(bodies.iter().filter(|body| body.is_in_source()).map(size).collect())
        };
        let sizes: Vec<Vec<(usize, usize)>> = classes.par_iter().map(sizes_in).collect::<Result<_>>()?;
        let mut methods: Vec<_> = (0..program.method_count).map(|_| None).collect();
        let mut next = first;
        for (method, size) in sizes.into_iter().flatten() {
            methods[method] = Some(MethodCounters { first: next, count: size, is_woven: AtomicBool::new(false) });
            next += size;
        }
        Ok(Self { classes, counters: first..next, by_block, methods })
    }

    /// Has `weave` emit a method's probes, if it gets any, and gives whether they are in.
    pub(super) fn weave(
        &self,
        body: &Body,
        method: usize,
        weave: impl FnOnce(&MethodProbes) -> Result<bool>,
    ) -> Result<bool> {
        let Some(Some(counters)) = self.methods.get(method) else { return Ok(false) };
        let fits = weave(&MethodProbes::new(body, counters.first, self.by_block))?;
        counters.is_woven.store(fits, Ordering::Relaxed);
        Ok(fits)
    }

    /// `was_hit` takes a counter. A method that ran without probes has no lines, since nothing is known of them.
    pub fn measure(&self, class: &Class, body: &Body, was_hit: impl Fn(usize) -> bool) -> Measured {
        let method = class.first_method + body.index;
        let first = self.first_counter(method);
        let mut measured =
            lines::measure(body, &Flow::of(body), |probe| first.is_some_and(|first| was_hit(first + probe)));
        if first.is_none() && was_hit(method) {
            measured.lines.clear();
        }
        measured
    }

    /// Empty unless blocks get probes. In a method without room for them, its own counter stands for each.
    pub fn blocks(&self, class: &Class, body: &Body) -> Vec<BlockProbe> {
        let method = class.first_method + body.index;
        if !self.by_block || self.methods[method].is_none() {
            return Vec::new();
        }
        let first = self.first_counter(method).map(|first| first + Flow::of(body).probes);
        let starts = block_starts(body);
        let ends = starts.iter().copied().skip(1).chain([body.code.insns.len()]);
        let block = |(number, (&start, end)): (usize, (&usize, usize))| {
            let mut lines: Vec<u16> =
                (start..end).map(|position| body.line(position)).filter(|&line| line != 0).collect();
            lines.sort_unstable();
            lines.dedup();
            BlockProbe { counter: first.map_or(method, |first| first + number), lines }
        };
        starts.iter().zip(ends).enumerate().map(block).collect()
    }

    pub fn counters_of(&self, method: usize) -> Range<usize> {
        self.methods[method].as_ref().map_or(0..0, |counters| counters.first..counters.first + counters.count)
    }

    pub fn has_blocks(&self) -> bool {
        self.by_block
    }

    fn first_counter(&self, method: usize) -> Option<usize> {
        let counters = self.methods[method].as_ref()?;
        counters.is_woven.load(Ordering::Relaxed).then_some(counters.first)
    }
}

fn block_starts(body: &Body) -> Vec<usize> {
    let positions = pitest_positions(&body.code);
    (0..positions.len()).filter(|&at| at == 0 || positions[at].block != positions[at - 1].block).collect()
}
