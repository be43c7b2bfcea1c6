//! Emits one method's coverage probes. None has a branch: that of a jump is given the jump's operands.

use anyhow::Result;

use super::block_starts;
use super::flow::{Flow, Way};
use crate::classfile::Operand;
use crate::classfile::op::*;
use crate::mutate::{Body, Step, taken_when};
use crate::weave::Emitter;

const COVERAGE: &str = "mutabyte/agent/Coverage";

/// The counters are those of the flow, and then one for each block.
pub(in crate::weave) struct MethodProbes {
    first: usize,
    flow: Flow,
    block_starts: Vec<usize>,
}

impl MethodProbes {
    pub(super) fn new(body: &Body, first: usize, by_block: bool) -> Self {
        Self { first, flow: Flow::of(body), block_starts: if by_block { block_starts(body) } else { Vec::new() } }
    }

    pub(super) fn counters(&self) -> usize {
        self.flow.probes + self.block_starts.len()
    }

    /// Begins `site`, with the probes on the way into it and those that precede its instruction.
    pub fn begin(&self, emitter: &mut Emitter, site: usize) -> Result<()> {
        let body = emitter.body;
        // The JIT gives up on a method with a call between `monitorenter` and its protected range.
        let is_early = |site: usize| body.op(site) == MONITORENTER && body.is_jump_target(site + 1);
        let arrival = site.checked_sub(1).filter(|&previous| !is_early(previous)).and_then(|from| self.onward(from));
        let (before_jumps_land, after) = if body.is_jump_target(site) { (arrival, None) } else { (None, arrival) };
        self.count(emitter, before_jumps_land)?;
        emitter.editor.begin(site);
        self.count(emitter, after)?;
        self.count(emitter, self.block_starts.binary_search(&site).ok().map(|block| self.flow.probes + block))?;
        self.count(emitter, self.onward(site).filter(|_| is_early(site)))?;
        for edge in self.flow.edges_from(site) {
            let Some(probe) = edge.probe else { continue };
            match (edge.way, &body.code.insns[site].operand) {
                (Way::Onward, _) => {}
                (Way::Jump(_), _) if is_conditional(body.op(site)) => self.compare(emitter, body.op(site), probe)?,
                (Way::Jump(target), Operand::Switch(switch)) => {
                    for (low, high) in keys_leading_to(target, &switch.cases, switch.default) {
                        emitter.op(DUP);
                        // Each bound goes as its bits.
                        [low, high].into_iter().try_for_each(|key| emitter.int(key as u32 as usize))?;
                        self.call(emitter, "within", "(IIII)V", probe)?;
                    }
                }
                (Way::Jump(_) | Way::Exit, _) => self.count(emitter, Some(probe))?,
            }
        }
        Ok(())
    }

    fn onward(&self, from: usize) -> Option<usize> {
        self.flow.edges_from(from).first().filter(|edge| edge.way == Way::Onward)?.probe
    }

    fn count(&self, emitter: &mut Emitter, probe: Option<usize>) -> Result<()> {
        probe.map_or(Ok(()), |probe| self.call(emitter, "hit", "(I)V", probe))
    }

    fn compare(&self, emitter: &mut Emitter, op: u8, probe: usize) -> Result<()> {
        const OBJECTS: &str = "(Ljava/lang/Object;Ljava/lang/Object;II)V";
        let (copy, descriptor): (&[u8], _) = match op {
            IFEQ..=IFLE => (&[DUP, ICONST_0], "(IIII)V"),
            IF_ICMPEQ..=IF_ICMPLE => (&[DUP2], "(IIII)V"),
            IF_ACMPEQ | IF_ACMPNE => (&[DUP2], OBJECTS),
            _ => (&[DUP, ACONST_NULL], OBJECTS),
        };
        copy.iter().for_each(|&op| emitter.op(op));
        emitter.int(taken_when(op).into())?;
        self.call(emitter, "compared", descriptor, probe)
    }

    fn call(&self, emitter: &mut Emitter, name: &'static str, descriptor: &'static str, probe: usize) -> Result<()> {
        emitter.int(self.first + probe)?;
        emitter.steps(&[Step::call(COVERAGE, name, descriptor)])
    }
}

/// As inclusive ranges.
fn keys_leading_to(target: usize, cases: &[(i32, usize)], default: usize) -> Vec<(i32, i32)> {
    let mut ranges: Vec<(i64, i64)> = Vec::new();
    let mut add = |low: i64, high: i64, leads_to: usize| match ranges.last_mut() {
        _ if leads_to != target || low > high => {}
        Some(last) if last.1 + 1 == low => last.1 = high,
        _ => ranges.push((low, high)),
    };
    let mut next = i64::from(i32::MIN);
    for &(key, leads_to) in cases {
        let key = i64::from(key);
        add(next, key - 1, default);
        add(key, key, leads_to);
        next = key + 1;
    }
    add(next, i32::MAX.into(), default);
    ranges.into_iter().map(|(low, high)| (low as i32, high as i32)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_default_has_the_keys_of_no_other_case() {
        let cases = [(i32::MIN, 1), (-1, 9), (0, 1), (1, 1), (5, 2)];
        assert_eq!(keys_leading_to(1, &cases, 9), [(i32::MIN, i32::MIN), (0, 1)]);
        assert_eq!(keys_leading_to(9, &cases, 9), [(i32::MIN + 1, -1), (2, 4), (6, i32::MAX)]);
    }
}
