//! A test class's baseline, kept as the agent sent it, and replayed with today's counters.

use std::collections::{BTreeMap, HashMap};
use std::io::{Read, Write};

use flate2::Compression;
use flate2::read::DeflateDecoder;
use flate2::write::DeflateEncoder;
use serde::{Deserialize, Serialize};

use super::facts::{CounterName, Facts};
use super::world::World;
use crate::baseline::Pass;
use crate::bytes::Reader;
use crate::jvm::protocol::{Event, Recording};

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Transcript {
    /// Deflated, each with the portable paths of the files that it changed and made.
    passes: Vec<(Pass, Vec<u8>, [Vec<String>; 2])>,
    counters: BTreeMap<u32, CounterName>,
}

impl Transcript {
    pub fn add(&mut self, pass: Pass, sent: &[u8], recording: &Recording, facts: &Facts, world: &World) {
        // After a crash, the first pass starts again.
        if pass == Pass::First {
            *self = Self::default();
        }
        let mut is_hit = vec![false; facts.names.len()];
        for event in &recording.events {
            if let Event::Counts { counts, .. } = event {
                counts.iter().for_each(|entry| is_hit[entry.0 as usize] = true);
            }
        }
        self.counters.extend(
            (0..)
                .zip(&facts.names)
                .filter(|(counter, _)| is_hit[*counter as usize])
                .map(|(counter, name)| (counter, *name)),
        );
        let mut deflated = DeflateEncoder::new(Vec::new(), Compression::fast());
        let deflated = deflated.write_all(sent).and_then(|()| deflated.finish()).unwrap_or_default();
        let paths = [&recording.changed_files, &recording.new_files]
            .map(|paths| paths.iter().map(|path| world.portable(path)).collect());
        self.passes.push((pass, deflated, paths));
    }

    pub fn has(&self, pass: Pass) -> bool {
        self.passes.iter().any(|kept| kept.0 == pass)
    }

    /// `None` if a method that it executed has changed.
    pub fn replay(&self, facts: &Facts, world: &World) -> Option<Vec<(Pass, Recording)>> {
        let today: HashMap<u32, u32> =
            self.counters.iter().map(|(&then, &name)| Some((then, facts.counter(name)?))).collect::<Option<_>>()?;
        let is_renumbered = today.iter().any(|(then, now)| then != now);
        let replay = |(pass, deflated, paths): &(Pass, Vec<u8>, [Vec<String>; 2])| {
            let mut sent = Vec::new();
            DeflateDecoder::new(&deflated[..]).read_to_end(&mut sent).ok()?;
            let mut recording = Recording::decode(&mut Reader::new(&sent)).ok()?;
            [recording.changed_files, recording.new_files] =
                paths.each_ref().map(|paths| paths.iter().map(|path| world.local(path)).collect());
            for event in recording.events.iter_mut().filter(|_| is_renumbered) {
                if let Event::Counts { counts, .. } = event {
                    counts.iter_mut().try_for_each(|entry| today.get(&entry.0).map(|&counter| entry.0 = counter))?;
                    counts.sort_unstable();
                }
            }
            Some((*pass, recording))
        };
        self.passes.iter().map(replay).collect()
    }
}
