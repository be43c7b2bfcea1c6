//! Proves that a mutant changes nothing. What cannot be proved is left to the tests.

use std::cell::OnceCell;

use super::operators::{Changes, taken_when};
use super::order::{ANY, EQUAL, GREATER, LESS};
use super::{Body, Filtered, Infection, Mutation, Number, Operator, Step};
use crate::classfile::op::*;
use crate::classfile::{MemberRef, access};

/// How many locals, casts or operations a value is followed through.
const MAX_HOPS: usize = 6;

pub(super) struct Proofs<'b> {
    body: &'b Body<'b>,
    /// The locals that are ever given what may be a constant.
    may_be_constant: Vec<u16>,
    reachable: OnceCell<Vec<bool>>,
}

/// What an operation comes to, whatever its other operand is.
#[derive(PartialEq)]
enum Reduced {
    Left,
    Right,
    NegatedLeft,
    Constant(i64),
}

impl<'b> Proofs<'b> {
    pub fn new(body: &'b Body<'b>) -> Self {
        let is_candidate = |&store: &usize| {
            matches!(body.op(store), ISTORE..=ASTORE)
                && matches!(
                    body.op(store - 1),
                    ACONST_NULL
                        ..=ALOAD | DUP | DUP2 | GETSTATIC | INVOKESTATIC | CHECKCAST | ARRAYLENGTH | INVOKEVIRTUAL
                )
        };
        let may_be_constant = (1..body.len()).filter(is_candidate).filter_map(|store| body.local(store)).collect();
        Self { body, may_be_constant, reachable: OnceCell::new() }
    }

    pub fn label(&self, site: usize, operator: &Operator, mutation: &Mutation) -> Option<Filtered> {
        let (body, steps) = (self.body, &mutation.replacement[..]);
        let reason = match (operator.changes, &mutation.infection) {
            (Changes::WholeMethod, _) => self.is_whole_body(steps.get(2..)?).then_some("the method does only that"),
            (Changes::Argument, _) => body.is_dead(mutation.variant as u16, 0).then_some("the parameter is never read"),
            _ if !self.reachable()[site] => Some("the code is unreachable"),
            (Changes::FieldWrite, _) => self.writes_default(site).then_some("the final field holds that value already"),
            (Changes::Call | Changes::VoidCall, _) => None,
            (_, Infection::ValueIsNot(_, constant)) if is_return(body.op(site)) => {
                return self.same_result(site, constant);
            }
            _ if body.target(site).is_some() => self.same_branch(site, mutation),
            (_, Infection::ValueIsNot(_, zero)) if self.always(site, |source| pushes(body, source, zero)) => {
                Some("the value is always zero")
            }
            (_, Infection::OtherResult) if self.is_neutral(site, steps) => {
                Some("the constant operand makes both the same")
            }
            _ => self.is_unobserved(site, steps).then_some("the value is never used"),
        };
        reason.map(Filtered::equivalent)
    }

    /// The instructions that can have made an operand, looking through locals and casts.
    fn sources(&self, consumer: usize, words_above: usize, hops: usize) -> Option<Vec<usize>> {
        let (body, mut sources) = (self.body, Vec::new());
        for producer in body.values().producers(consumer, words_above) {
            let earlier = match body.op(producer) {
                CHECKCAST => vec![producer],
                ILOAD..=ALOAD if self.may_be_constant.contains(&body.local(producer)?) => {
                    body.stores_seen_by(producer)?
                }
                ILOAD..=ALOAD => return None,
                _ => {
                    sources.push(producer);
                    continue;
                }
            };
            for store in earlier {
                sources.extend(self.sources(store, 0, hops.checked_sub(1).filter(|_| body.op(store) != IINC)?)?);
                (sources.len() <= MAX_HOPS * MAX_HOPS).then_some(())?;
            }
        }
        (!sources.is_empty()).then_some(sources)
    }

    fn always(&self, consumer: usize, holds: impl Fn(usize) -> bool) -> bool {
        self.sources(consumer, 0, MAX_HOPS).is_some_and(|sources| sources.into_iter().all(holds))
    }

    fn number(&self, consumer: usize, words_above: usize) -> Option<Number> {
        let sources = self.sources(consumer, words_above, MAX_HOPS)?;
        self.body.number(sources[0]).filter(|&first| sources.iter().all(|&it| self.body.number(it) == Some(first)))
    }

    fn same_result(&self, site: usize, constant: &[Step]) -> Option<Filtered> {
        let (body, sources) = (self.body, self.sources(site, 0, MAX_HOPS)?);
        if sources.iter().all(|&source| pushes(body, source, constant)) {
            return Some(Filtered::equivalent("it returns that value already"));
        }
        // These differ from the replacement only in how they treat null and identity.
        (constant != [Step::op(ACONST_NULL)] && sources.iter().all(|&source| is_empty_factory(body.member(source))))
            .then(|| Filtered::ignored("it returns an empty collection already"))
    }

    fn is_whole_body(&self, steps: &[Step]) -> bool {
        let length = self.body.len();
        length == steps.len()
            && length >= 2
            && is_return(self.body.op(length - 1))
            && pushes(self.body, length - 2, &steps[..length - 1])
    }

    /// A final field is written once, so it still holds zero or null.
    fn writes_default(&self, site: usize) -> bool {
        let (body, field) = (self.body, self.body.member(site));
        field.owner == body.class.name()
            && body.class.fields.iter().any(|own| own.name == field.name && own.is(access::FINAL))
            && self.always(site, |source| pushes(body, source, &[Step::zero(field.descriptor)]))
    }

    fn same_branch(&self, site: usize, mutation: &Mutation) -> Option<&'static str> {
        let body = self.body;
        let leads_to = |other: usize| Some(body.past_gotos(other)) == body.target(site).map(|it| body.past_gotos(it));
        match mutation.infection {
            Infection::KeyIs(key) => {
                let case = body.switch(site)?.cases.iter().find(|case| case.0 == key)?;
                leads_to(case.1).then_some("the case does what the default does")
            }
            Infection::OperandsAre(orders) if orders & self.possible_orders(site) == 0 => {
                Some("the operands never compare that way")
            }
            _ => {
                let stays_here = |step: &Step| matches!(step, Step::Insn(insn) if insn.targets().all(leads_to));
                let is_moot = is_conditional(body.op(site)) && leads_to(site + 1) && mutation.further.is_empty();
                (is_moot && mutation.replacement.iter().all(stays_here))
                    .then_some("both branches lead to the same place")
            }
        }
    }

    /// How the operands of a conditional jump can compare.
    fn possible_orders(&self, site: usize) -> u8 {
        let body = self.body;
        let (left, right) = match body.op(site) {
            IFNULL | IFNONNULL if self.always(site, |source| body.op(source) == ACONST_NULL) => return EQUAL,
            IFEQ..=IFLE => (0, Some(0)),
            IF_ICMPEQ..=IF_ICMPLE => (1, self.number(site, 0).and_then(Number::whole)),
            _ => return ANY,
        };
        let (Some(right), Some(sources)) = (right, right.and_then(|_| self.sources(site, left, MAX_HOPS))) else {
            return ANY;
        };
        let orders = |source: usize| {
            let is_length = body.op(source) == ARRAYLENGTH
                || body.calls(source, "length") && body.member(source).owner == b"java/lang/String";
            let (least, most) = match body.number(source).and_then(Number::whole) {
                Some(value) => (value, value),
                None if is_length => (0, i64::MAX),
                None => return ANY,
            };
            LESS * u8::from(least < right)
                + EQUAL * u8::from((least..=most).contains(&right))
                + GREATER * u8::from(most > right)
        };
        sources.into_iter().map(orders).fold(0, |all, orders| all | orders)
    }

    /// Follows only the branches that the operands allow.
    fn reachable(&self) -> &[bool] {
        self.reachable.get_or_init(|| {
            let body = self.body;
            let mut reachable = vec![false; body.len()];
            let mut pending: Vec<usize> = body.code.handlers.iter().map(|handler| handler.target).chain([0]).collect();
            while let Some(at) = pending.pop() {
                let Some(seen @ false) = reachable.get_mut(at) else { continue };
                *seen = true;
                let op = body.op(at);
                let (jumps, goes_on) = if is_conditional(op) {
                    let possible = self.possible_orders(at);
                    (possible & taken_when(op) != 0, possible & !taken_when(op) != 0)
                } else {
                    (true, falls_through(op))
                };
                pending.extend(body.code.insns[at].targets().filter(|_| jumps).chain(goes_on.then_some(at + 1)));
            }
            reachable
        })
    }

    fn is_neutral(&self, site: usize, steps: &[Step]) -> bool {
        let Some((family, kind)) = binary(self.body.op(site)) else { return false };
        let right_words = if (ISHL..=IUSHR).contains(&family) { 1 } else { 1 + usize::from(kind % 2) };
        let right = self.number(site, 0);
        let other = match steps {
            [Step::Insn(only)] => binary(only.op).map_or(POP, |other| other.0),
            _ => SWAP,
        };
        if kind >= 2 {
            // Even adding zero can change a floating-point number's sign.
            let scales = |op| matches!(op, IMUL | IDIV);
            return scales(family) && scales(other) && right.is_some_and(|right| right.is(1) || right.is(-1));
        }
        let (left, right) = (self.number(site, right_words).and_then(Number::whole), right.and_then(Number::whole));
        reduce(family, left, right).is_some_and(|original| Some(original) == reduce(other, left, right))
    }

    /// Whether all that a mutation changes is a value, or a local, that nothing goes on to use.
    fn is_unobserved(&self, site: usize, steps: &[Step]) -> bool {
        let body = self.body;
        let op = |step: &Step| if let Step::Insn(insn) = step { insn.op } else { LDC };
        if steps.iter().map(op).chain([body.op(site)]).any(may_divide_by_zero) {
            return false;
        }
        let writes_local = body.op(site) == IINC || steps.iter().any(|step| matches!(op(step), IINC | ISTORE..=DSTORE));
        let keeps_value = body.op(site) == IINC || writes_local && steps.last() != Some(&body.step(site));
        (keeps_value || self.is_unused(site, MAX_HOPS))
            && (!writes_local || body.local(site).is_some_and(|local| body.is_dead(local, site + 1)))
    }

    fn is_unused(&self, producer: usize, hops: usize) -> bool {
        let body = self.body;
        body.values().consumers(producer).map(|consumer| consumer.position).all(|at| match body.op(at) {
            POP | POP2 => true,
            ISTORE..=ASTORE => body.local(at).is_some_and(|local| body.is_dead(local, at + 1)),
            op @ (IADD..=LXOR | I2L..=DCMPG) => !may_divide_by_zero(op) && hops > 0 && self.is_unused(at, hops - 1),
            _ => false,
        })
    }
}

fn may_divide_by_zero(op: u8) -> bool {
    matches!(op, IDIV | LDIV | IREM | LREM)
}

/// For whole numbers. `POP` stands for keeping the left operand, and `SWAP` for keeping the right.
fn reduce(family: u8, left: Option<i64>, right: Option<i64>) -> Option<Reduced> {
    let reduced = match (family, left, right) {
        (POP, ..)
        | (IADD | ISUB | IOR | IXOR | ISHL | ISHR | IUSHR, _, Some(0))
        | (IMUL | IDIV, _, Some(1))
        | (IAND, _, Some(-1)) => Reduced::Left,
        (SWAP, ..) | (IADD | IOR | IXOR, Some(0), _) | (IMUL, Some(1), _) | (IAND, Some(-1), _) => Reduced::Right,
        (IMUL | IAND, _, Some(0)) | (IMUL | IAND | ISHL | ISHR | IUSHR, Some(0), _) | (IREM, _, Some(1 | -1)) => {
            Reduced::Constant(0)
        }
        (IMUL | IDIV, _, Some(-1)) => Reduced::NegatedLeft,
        _ => return None,
    };
    Some(match reduced {
        Reduced::Left => left.map_or(reduced, Reduced::Constant),
        Reduced::Right => right.map_or(reduced, Reduced::Constant),
        _ => reduced,
    })
}

/// Whether the instructions that end at `last` push what `constant` does.
fn pushes(body: &Body, last: usize, constant: &[Step]) -> bool {
    let is_step = |position: usize, step: &Step| match *step {
        Step::Insn(ref insn) if body.code.insns.get(position) == Some(insn) => true,
        Step::String(text) => body.string(position) == Some(text.as_bytes()),
        Step::Call { owner, name, descriptor, .. } => {
            body.member(position)
                == MemberRef { owner: owner.as_bytes(), name: name.as_bytes(), descriptor: descriptor.as_bytes() }
        }
        _ => false,
    };
    let field = body.member(last);
    match constant {
        [Step::Insn(value), Step::Call { owner: "java/lang/Boolean", .. }]
            if body.op(last) == GETSTATIC && field.owner == b"java/lang/Boolean" =>
        {
            field.name == if value.op == ICONST_1 { &b"TRUE"[..] } else { b"FALSE" }
        }
        [value] => is_step(last, value),
        [value, boxing] => last > 0 && !body.is_jump_target(last) && is_step(last - 1, value) && is_step(last, boxing),
        _ => false,
    }
}

fn is_empty_factory(member: MemberRef) -> bool {
    match member.owner {
        b"java/util/List" | b"java/util/Set" | b"java/util/Map" => {
            member.name == b"of" && member.descriptor.starts_with(b"()")
        }
        b"java/util/Collections"
        | b"kotlin/collections/CollectionsKt"
        | b"kotlin/collections/SetsKt"
        | b"kotlin/collections/MapsKt" => {
            member.name.get(..5).is_some_and(|start| start.eq_ignore_ascii_case(b"empty"))
        }
        _ => false,
    }
}
