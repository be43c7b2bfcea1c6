//! Which instructions push the words that each instruction pops.
//!
//! Where paths join, the words that meet become one value with several producers. So the lists of
//! producers and consumers may be too long, but never too short.

use super::op::*;
use super::stack::{duplication, effect};
use super::{Code, Pool, descriptor};

const EMPTY: usize = 0;

/// Stacks share their lower words, so that keeping one for each position costs little.
#[derive(Clone, Copy)]
struct Word {
    producer: usize,
    below: usize,
    depth: usize,
}

/// An instruction that pops a value, and how many of its operands' words lie above that value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Consumer {
    pub position: usize,
    pub words_above: usize,
}

/// A caught exception's producer is the position past the last instruction.
pub struct Values {
    words: Vec<Word>,
    /// The top word before each instruction; `None` where it is unreachable.
    tops: Vec<Option<usize>>,
    /// For each producer, one that stands for all those of its value.
    leaders: Vec<usize>,
    /// Links the producers of each value in a ring.
    rings: Vec<usize>,
    /// By leader.
    consumers: Vec<(usize, Consumer)>,
}

impl Values {
    pub fn trace(code: &Code, pool: &Pool) -> Self {
        let end = code.insns.len();
        let mut values = Self {
            words: Vec::with_capacity(end + 2),
            tops: vec![None; end],
            leaders: (0..=end).collect(),
            rings: (0..=end).collect(),
            consumers: Vec::with_capacity(end),
        };
        values.words.push(Word { producer: end, below: EMPTY, depth: 0 });
        let caught = values.push(EMPTY, end);
        let mut pending: Vec<(usize, usize)> =
            code.handlers.iter().map(|handler| (handler.target, caught)).chain([(0, EMPTY)]).collect();
        while let Some((position, before)) = pending.pop() {
            match values.tops.get_mut(position) {
                Some(top @ None) => {
                    *top = Some(before);
                    let (insn, after) = (&code.insns[position], values.execute(code, pool, position, before));
                    pending.extend(insn.targets().map(|target| (target, after)));
                    if falls_through(insn.op) {
                        pending.push((position + 1, if matches!(insn.op, JSR | JSR_W) { before } else { after }));
                    }
                }
                Some(&mut Some(known)) => values.join(known, before),
                None => {}
            }
        }
        (0..=end).for_each(|producer| values.leaders[producer] = values.leader(producer));
        values.consumers.iter_mut().for_each(|entry| entry.0 = values.leaders[entry.0]);
        values.consumers.sort_unstable();
        values
    }

    fn push(&mut self, below: usize, producer: usize) -> usize {
        self.words.push(Word { producer, below, depth: self.words[below].depth + 1 });
        self.words.len() - 1
    }

    fn execute(&mut self, code: &Code, pool: &Pool, position: usize, mut top: usize) -> usize {
        let insn = &code.insns[position];
        if let Some((copied, skipped)) = duplication(insn.op).or((insn.op == SWAP).then_some((1, 1))) {
            let mut taken = [0; 4];
            for producer in taken[..copied + skipped].iter_mut().rev() {
                (*producer, top) = (self.words[top].producer, self.words[top].below);
            }
            let kept = if insn.op == SWAP { skipped } else { skipped + copied };
            let producers = taken[skipped..skipped + copied].iter().chain(&taken[..kept]);
            return producers.fold(top, |top, &producer| self.push(top, producer));
        }
        let (popped, pushed) = effect(insn, pool);
        let mut last = None;
        for words_above in 0..popped.min(self.words[top].depth) {
            let producer = self.words[top].producer;
            if last.replace(producer) != Some(producer) {
                self.consumers.push((producer, Consumer { position, words_above }));
            }
            top = self.words[top].below;
        }
        (0..descriptor::words(pushed)).fold(top, |top, _| self.push(top, position))
    }

    fn join(&mut self, mut a: usize, mut b: usize) {
        while a != b && a != EMPTY && b != EMPTY {
            let (first, second) = (self.leader(self.words[a].producer), self.leader(self.words[b].producer));
            if first != second {
                self.leaders[first.max(second)] = first.min(second);
                self.rings.swap(first, second);
            }
            (a, b) = (self.words[a].below, self.words[b].below);
        }
    }

    fn leader(&mut self, mut producer: usize) -> usize {
        while self.leaders[producer] != producer {
            self.leaders[producer] = self.leaders[self.leaders[producer]];
            producer = self.leaders[producer];
        }
        producer
    }

    /// The words on the stack before an instruction; `None` where it is unreachable.
    pub fn depth(&self, position: usize) -> Option<usize> {
        Some(self.words[(*self.tops.get(position)?)?].depth)
    }

    /// The instructions that can have pushed the word that lies `words_above` below the top.
    pub fn producers(&self, position: usize, words_above: usize) -> impl Iterator<Item = usize> {
        let top = self.tops.get(position).copied().flatten();
        let word = top.map(|top| (0..words_above).fold(top, |word, _| self.words[word].below));
        let first = word.filter(|&word| word != EMPTY).map(|word| self.words[word].producer);
        std::iter::successors(first, move |&producer| Some(self.rings[producer]).filter(|&next| Some(next) != first))
    }

    /// The instructions that can pop what `producer` pushes, or a copy of it.
    pub fn consumers(&self, producer: usize) -> impl Iterator<Item = Consumer> {
        let leader = self.leaders.get(producer).copied();
        let first = self.consumers.partition_point(|entry| Some(entry.0) < leader);
        self.consumers[first..].iter().take_while(move |entry| Some(entry.0) == leader).map(|entry| entry.1)
    }
}
