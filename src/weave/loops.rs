//! Lets the agent prove that a loop never ends: it comes round with the same locals, and nothing
//! that it could see has changed on the way. See `Loops.java` for the other half.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use anyhow::Result;

use super::Emitter;
use crate::classfile::op::*;
use crate::classfile::{Member, access, descriptor, local_kinds};
use crate::mutate::{Body, Step};
use crate::project::Program;

const LOOPS: &str = "mutabyte/agent/Loops";
/// By [`descriptor::kind`].
const HOLDS: [&str; 5] = ["(I)V", "(J)V", "(F)V", "(D)V", "(Ljava/lang/Object;)V"];
const REFERENCE: u8 = ALOAD - ILOAD;
/// A longer method needs its room for switches. Each call of it counts as a change.
const MAX_INSTRUCTIONS: usize = 2000;
const MAX_CHAINED_APPENDS: usize = 32;

const VALUE_CLASSES: [&[u8]; 9] =
    [b"String", b"Math", b"StrictMath", b"Character", b"Integer", b"Long", b"Double", b"Float", b"Boolean"];
const BUILDERS: [&[u8]; 2] = [b"java/lang/StringBuilder", b"java/lang/StringBuffer"];
const LISTS: [&[u8]; 2] = [b"java/util/List", b"java/util/ArrayList"];

/// What an instruction does that the locals do not show.
#[derive(Clone, Copy, PartialEq)]
enum Mark {
    /// A write, or a call to code that is out of sight.
    Changes,
    /// It adds to the end of a list or a text. That is no progress unless something also looks.
    Grows,
    Looks,
    /// As `Grows` if the receiver proves to have no bound, and else as `Changes`. It takes one word.
    MayGrow,
    /// A call that is harmless if it arrives in woven code, rather than in a proxy or a mock.
    MayLeave,
}

/// What one method is to tell the agent; by default nothing.
#[derive(Default)]
pub(super) struct LoopWatch {
    /// It has no room for marks.
    is_blind: bool,
    marks: Vec<Option<Mark>>,
    /// By each loop's first instruction: the locals that can differ between its rounds, with their kinds.
    heads: BTreeMap<usize, Vec<(u16, u8)>>,
}

/// Tells which calls cannot pass through a library on their way to woven code.
pub(super) struct Sight<'p> {
    program: &'p Program<'p>,
    /// The names of the interface methods that some class may inherit from a library.
    inherited: HashSet<&'p [u8]>,
}

impl<'p> Sight<'p> {
    pub fn new(program: &'p Program<'p>) -> Self {
        let mut inherited = HashSet::new();
        for class in &program.classes {
            let lineage = program.lineage(class.file.name()).into_iter().map(|above| &program.classes[above].file);
            let (interfaces, classes): (Vec<_>, Vec<_>) =
                lineage.partition(|file| file.access & access::INTERFACE != 0);
            if classes.last().is_some_and(|top| top.super_name() != b"java/lang/Object") {
                let methods = interfaces.iter().flat_map(|interface| &interface.methods);
                let undeclared = methods.filter(|method| {
                    classes.iter().all(|file| file.find_method(method.name, method.descriptor).is_none())
                });
                inherited.extend(undeclared.map(|method| method.name));
            }
        }
        Self { program, inherited }
    }

    fn reaches(&self, class: usize, method: usize) -> bool {
        let file = &self.program.classes[class].file;
        // Behind a functional interface there may be a reference to any method at all.
        let is_own = |method: &&Member| {
            method.is(access::ABSTRACT) && !matches!(method.name, b"equals" | b"hashCode" | b"toString")
        };
        !file.methods[method].is(access::NATIVE)
            && (file.access & access::INTERFACE == 0
                || file.methods.iter().filter(is_own).nth(1).is_some()
                    && !self.inherited.contains(file.methods[method].name))
    }
}

impl LoopWatch {
    pub fn new(sight: &Sight, body: &Body) -> Self {
        let insns = &body.code.insns;
        if insns.len() > MAX_INSTRUCTIONS {
            return Self::blind();
        }
        let jumps = insns.iter().enumerate().flat_map(|(site, insn)| insn.targets().map(move |target| (target, site)));
        let (heads, ends): (BTreeSet<usize>, BTreeSet<usize>) = jumps.filter(|(target, site)| target <= site).unzip();
        let looping = heads.first().zip(ends.last()).map_or(0..0, |(&first, &last)| first..last);
        // Reading any other reference would keep alive an object that a test waits to see collected.
        let stored: BTreeSet<u16> =
            looping.filter(|&site| body.op(site) == ASTORE).filter_map(|site| body.local(site)).collect();
        let builds_this = body.method.name == b"<init>" && heads.is_empty();
        let mut heads = local_kinds(body.class, body.index, &body.code, &heads);
        for locals in heads.values_mut() {
            locals.retain(|(local, kind)| *kind != REFERENCE || stored.contains(local));
        }
        let marks = (0..insns.len()).map(|site| mark(sight, body, site, builds_this)).collect();
        Self { is_blind: false, marks, heads }
    }

    pub fn blind() -> Self {
        Self { is_blind: true, ..Self::default() }
    }

    pub fn on_entry(&self, emitter: &mut Emitter) -> Result<()> {
        if self.is_blind { Mark::Changes.emit(emitter) } else { Ok(()) }
    }

    pub fn before(&self, emitter: &mut Emitter, counter: usize, site: usize) -> Result<()> {
        if site.checked_sub(1).and_then(|call| self.marks.get(call)) == Some(&Some(Mark::MayLeave)) {
            emitter.steps(&[Step::call(LOOPS, "hasCalled", "()V")])?;
        }
        if let Some(locals) = self.heads.get(&site) {
            let unwatched = emitter.editor.label();
            emitter.static_field(GETSTATIC, LOOPS, "isWatched", "Z")?;
            emitter.editor.jump(IFEQ, unwatched);
            for &(local, kind) in locals {
                emitter
                    .steps(&[Step::local(ILOAD + kind, local), Step::call(LOOPS, "hold", HOLDS[usize::from(kind)])])?;
            }
            emitter.int(counter)?;
            emitter.int(site)?;
            emitter.steps(&[Step::call(LOOPS, "comesRound", "(II)V")])?;
            emitter.editor.bind(unwatched);
        }
        self.marks.get(site).copied().flatten().map_or(Ok(()), |mark| mark.emit(emitter))
    }
}

/// A mutant may bring a call or a write of its own.
pub(super) fn before_replacement(emitter: &mut Emitter, replacement: &[Step]) -> Result<()> {
    let may_change = |step: &Step| match step {
        Step::Insn(insn) => matches!(insn.op, IASTORE..=SASTORE | PUTSTATIC | PUTFIELD..=INVOKEDYNAMIC),
        Step::Call { .. } => true,
        _ => false,
    };
    if replacement.iter().any(may_change) { Mark::Changes.emit(emitter) } else { Ok(()) }
}

impl Mark {
    fn emit(self, emitter: &mut Emitter) -> Result<()> {
        let flag = match self {
            Self::Changes => "changed",
            Self::Grows => "grew",
            Self::Looks => "looked",
            Self::MayGrow => {
                return emitter.steps(&[
                    Step::op(DUP2),
                    Step::op(POP),
                    Step::call(LOOPS, "addsTo", HOLDS[usize::from(REFERENCE)]),
                ]);
            }
            Self::MayLeave => return emitter.steps(&[Step::call(LOOPS, "calls", "()V")]),
        };
        emitter.op(ICONST_1);
        emitter.static_field(PUTSTATIC, LOOPS, flag, "Z")
    }
}

/// A loop is watched only where the stack is empty, so whatever has never left the stack is new in this round.
fn mark(sight: &Sight, body: &Body, site: usize, builds_this: bool) -> Option<Mark> {
    let (program, member) = (sight.program, body.member(site));
    let is_harmless = match body.op(site) {
        op @ IASTORE..=SASTORE => comes_from(body, site, 2 + usize::from(matches!(op, LASTORE | DASTORE)), |from| {
            matches!(body.op(from), NEWARRAY | ANEWARRAY)
        }),
        PUTFIELD if builds_this => {
            comes_from(body, site, descriptor::words(member.descriptor), |from| body.local(from) == Some(0))
        }
        PUTFIELD | PUTSTATIC | JSR | JSR_W => false,
        // A finalizer may set a volatile field, and a library's field may be anything.
        GETFIELD | GETSTATIC => program
            .resolve_field(member)
            .is_some_and(|(class, field)| !program.classes[class].file.fields[field].is(access::VOLATILE)),
        INVOKEDYNAMIC => member.name == b"makeConcatWithConstants" && descriptor::takes_only_values(member.descriptor),
        INVOKEVIRTUAL..=INVOKEINTERFACE => return mark_call(sight, body, site),
        _ => true,
    };
    (!is_harmless).then_some(Mark::Changes)
}

fn mark_call(sight: &Sight, body: &Body, site: usize) -> Option<Mark> {
    let callee = body.member(site);
    if let Some((class, method)) = sight.program.resolve_method(callee) {
        let is_open =
            body.op(site) == INVOKEINTERFACE || sight.program.classes[class].file.methods[method].is(access::ABSTRACT);
        return if sight.reaches(class, method) { is_open.then_some(Mark::MayLeave) } else { Some(Mark::Changes) };
    }
    let takes_values = descriptor::takes_only_values(callee.descriptor);
    let is_builder = BUILDERS.contains(&callee.owner);
    let is_value = callee.owner.strip_prefix(b"java/lang/").is_some_and(|name| VALUE_CLASSES.contains(&name));
    match (callee.owner, callee.name) {
        (b"java/lang/Object", b"<init>" | b"getClass")
        | (b"java/lang/String", b"equals")
        | (b"java/lang/Number", b"intValue" | b"longValue" | b"doubleValue") => None,
        (b"java/util/Objects", b"requireNonNull") if !callee.descriptor.windows(8).any(|part| part == b"Supplier") => {
            None
        }
        (_, b"random") => Some(Mark::Changes),
        _ if takes_values && (is_value || is_builder && is_on_new_builder(body, site)) => None,
        (b"java/lang/Appendable", b"append") if descriptor::parameters(callee.descriptor).count() == 1 => {
            Some(Mark::MayGrow)
        }
        (_, b"append") if is_builder && takes_values => Some(Mark::Grows),
        (owner, b"add") if LISTS.contains(&owner) && callee.descriptor == b"(Ljava/lang/Object;)Z" => {
            Some(Mark::MayGrow)
        }
        (owner, b"length" | b"charAt" | b"toString") if is_builder || owner == b"java/lang/CharSequence" => {
            Some(Mark::Looks)
        }
        (owner, b"size" | b"isEmpty" | b"get") if LISTS.contains(&owner) => Some(Mark::Looks),
        _ => Some(Mark::Changes),
    }
}

fn comes_from(body: &Body, site: usize, words_above: usize, is_source: impl Fn(usize) -> bool) -> bool {
    body.values().producers(site, words_above).all(is_source)
}

/// As in a concatenation that was compiled for Java 8.
fn is_on_new_builder(body: &Body, mut call: usize) -> bool {
    for _ in 0..MAX_CHAINED_APPENDS {
        let [from] = body.receivers(call).take(2).collect::<Vec<_>>()[..] else { return false };
        if !body.calls(from, "append") || !BUILDERS.contains(&body.member(from).owner) {
            return body.op(from) == NEW;
        }
        call = from;
    }
    false
}
