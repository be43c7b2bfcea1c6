//! A method's flow graph, and the fewest probes that tell which of its edges were taken.
//!
//! They stand where JaCoCo's do, so that both give the same answer when an exception cuts a line
//! short: on each exit, on each edge into a join, and before each line that makes a call.

use crate::classfile::op::*;
use crate::mutate::Body;

#[derive(Clone, Copy, PartialEq)]
pub enum Way {
    /// To the next instruction.
    Onward,
    Jump(usize),
    Exit,
}

#[derive(Clone, Copy)]
pub struct Edge {
    pub from: usize,
    pub way: Way,
    /// Numbered within the method. An edge without one is the only way to where it leads.
    pub probe: Option<usize>,
}

pub struct Flow {
    /// By where they start.
    edges: Vec<Edge>,
    /// Each instruction's first edge, and then the number of edges.
    first_edges: Vec<usize>,
    pub probes: usize,
}

impl Edge {
    fn destination(self) -> Option<usize> {
        match self.way {
            Way::Onward => Some(self.from + 1),
            Way::Jump(target) => Some(target),
            Way::Exit => None,
        }
    }
}

impl Flow {
    pub fn of(body: &Body) -> Self {
        let insns = &body.code.insns;
        let (mut edges, mut first_edges) = (Vec::new(), Vec::new());
        for (from, insn) in insns.iter().enumerate() {
            first_edges.push(edges.len());
            // A subroutine is taken for a call, and its return for an exit.
            let mut targets: Vec<usize> = insn.targets().filter(|_| !matches!(insn.op, JSR | JSR_W)).collect();
            targets.sort_unstable();
            targets.dedup();
            let goes_on = falls_through(insn.op) && from + 1 < insns.len();
            let own = if goes_on { Some(Way::Onward) } else { targets.is_empty().then_some(Way::Exit) };
            edges.extend(own.into_iter().chain(targets.into_iter().map(Way::Jump)).map(|way| Edge {
                from,
                way,
                probe: None,
            }));
        }
        first_edges.push(edges.len());

        let mut arrivals = vec![0usize; insns.len() + 1];
        let unseen = body.code.handlers.iter().flat_map(|handler| [handler.start, handler.target]).chain([0]);
        unseen.chain(edges.iter().filter_map(|edge| edge.destination())).for_each(|position| arrivals[position] += 1);
        let starts_calling_line = starts_of_calling_lines(body);
        let mut probes = 0;
        for edge in &mut edges {
            let needs_probe = |next: usize| arrivals[next] > 1 || edge.way == Way::Onward && starts_calling_line[next];
            if edge.destination().is_none_or(needs_probe) {
                edge.probe = Some(probes);
                probes += 1;
            }
        }
        Self { edges, first_edges, probes }
    }

    pub fn edges_from(&self, position: usize) -> &[Edge] {
        &self.edges[self.first_edges[position]..self.first_edges[position + 1]]
    }

    /// For each instruction, whether each of its edges was taken.
    pub fn taken(&self, was_hit: impl Fn(usize) -> bool) -> Vec<Vec<bool>> {
        let mut only_way_to = vec![None; self.first_edges.len()];
        for (index, edge) in self.edges.iter().enumerate() {
            if let (None, Some(destination)) = (edge.probe, edge.destination()) {
                only_way_to[destination] = Some(index);
            }
        }
        let mut taken = vec![false; self.edges.len()];
        for (index, edge) in self.edges.iter().enumerate() {
            let mut next = edge.probe.is_some_and(&was_hit).then_some(index);
            while let Some(index) = next.filter(|&index| !taken[index]) {
                taken[index] = true;
                next = only_way_to[self.edges[index].from];
            }
        }
        self.first_edges.windows(2).map(|range| taken[range[0]..range[1]].to_vec()).collect()
    }
}

fn starts_of_calling_lines(body: &Body) -> Vec<bool> {
    let mut starts: Vec<usize> = body.code.line_starts().map(|(position, _)| position).collect();
    starts.sort_unstable();
    let mut is_calling = vec![false; body.code.insns.len() + 1];
    for call in
        (0..body.code.insns.len()).filter(|&position| matches!(body.op(position), INVOKEVIRTUAL..=INVOKEDYNAMIC))
    {
        if let Some(&start) = starts[..starts.partition_point(|&start| start <= call)].last() {
            is_calling[start] = true;
        }
    }
    is_calling
}
