//! What each method calls, lambdas included, and which fields it uses.

use std::collections::BTreeSet;

use rayon::prelude::*;

use super::Dispatch;
use crate::classfile::op::*;
use crate::classfile::{Constant, MemberRef, access};
use crate::mutate::Body;
use crate::project::{Class, Program};

/// How many calls deep a method's use of fields is followed.
const FIELD_DEPTH: usize = 3;
const MAX_METHODS_FOLLOWED: usize = 100;
/// The starts of the names of JDK classes whose methods change only what they are given.
const SELF_CONTAINED: &str = "java/math/ java/util/regex/ java/util/stream/ java/util/function/ java/util/Abstract \
    java/util/Array java/util/BitSet java/util/Collection java/util/Comparator java/util/Deque java/util/Enum \
    java/util/Hash java/util/Iterator java/util/Linked java/util/List java/util/Map java/util/Navigable java/util/Objects \
    java/util/Optional java/util/PriorityQueue java/util/Queue java/util/Set java/util/Sorted java/util/Stack \
    java/util/Tree java/util/Vector java/lang/Boolean java/lang/Byte java/lang/Char java/lang/Comparable \
    java/lang/Double java/lang/Enum java/lang/Float java/lang/Integer java/lang/Iterable java/lang/Long java/lang/Math \
    java/lang/Number java/lang/Short java/lang/Str java/lang/invoke/LambdaMetafactory java/lang/invoke/StringConcatFactory";

/// A set of field names, hashed into bits: two may seem to overlap and not do so.
pub type Fields = u128;

#[derive(Default)]
pub(super) struct Uses {
    pub callees: Vec<usize>,
    /// These two take in what it calls.
    pub touched: Fields,
    pub written: Fields,
    /// Its own code can have an effect on more than its object, its arguments and `statics`.
    escapes: bool,
    /// The static fields that it reads changeable objects from, as class and field.
    statics: Vec<(usize, usize)>,
}

/// By program-wide method number.
pub struct CallGraph<'p> {
    program: &'p Program<'p>,
    pub(super) methods: Vec<Uses>,
}

impl<'p> CallGraph<'p> {
    pub fn scan(dispatch: &Dispatch<'p>) -> Self {
        let program = dispatch.program;
        let of_class = |class: &'p Class<'p>| {
            let handles = class.file.bootstrap_handles();
            (0..class.file.methods.len()).map(move |method| match Body::decode(&class.file, method) {
                Ok(Some(body)) => scan_method(dispatch, &body, &handles),
                _ => Uses { escapes: !class.file.methods[method].is(access::ABSTRACT), ..Uses::default() },
            })
        };
        let mut methods: Vec<Uses> = program.classes.par_iter().flat_map_iter(of_class).collect();
        for _ in 0..FIELD_DEPTH {
            let known: Vec<_> = methods.iter().map(|uses| (uses.touched, uses.written)).collect();
            for uses in &mut methods {
                for &callee in &uses.callees {
                    uses.touched |= known[callee].0;
                    uses.written |= known[callee].1;
                }
            }
        }
        Self { program, methods }
    }

    /// The class of a method, and its place there.
    pub(super) fn locate(&self, method: usize) -> (&'p Class<'p>, usize) {
        let class = self.program.owner_of(method);
        (class, method - class.first_method)
    }

    /// If all that a method can change is reached from its object, its arguments, its result and
    /// some static fields of its own class: those fields.
    pub fn contained_with(&self, class: usize, method: usize) -> Option<Vec<usize>> {
        let mut pending = vec![self.program.classes[class].first_method + method];
        let (mut seen, mut statics) = (BTreeSet::from([pending[0]]), BTreeSet::new());
        while let Some(method) = pending.pop() {
            let uses = &self.methods[method];
            if uses.escapes || seen.len() > MAX_METHODS_FOLLOWED || uses.statics.iter().any(|field| field.0 != class) {
                return None;
            }
            statics.extend(uses.statics.iter().map(|field| field.1));
            pending.extend(uses.callees.iter().filter(|&&callee| seen.insert(callee)));
        }
        Some(statics.into_iter().collect())
    }
}

/// The methods that an instruction calls, or makes a lambda of.
pub(super) fn called<'p>(body: &Body<'p>, position: usize, handles: &[Vec<MemberRef<'p>>]) -> Vec<(u8, MemberRef<'p>)> {
    match *body.constant(position) {
        Constant::InvokeDynamic(bootstrap, _) => {
            handles.get(usize::from(bootstrap)).into_iter().flatten().map(|&handle| (INVOKEVIRTUAL, handle)).collect()
        }
        _ => body.is_call(position).then(|| (body.op(position), body.member(position))).into_iter().collect(),
    }
}

fn scan_method<'p>(dispatch: &Dispatch<'p>, body: &Body<'p>, handles: &[Vec<MemberRef<'p>>]) -> Uses {
    let program = dispatch.program;
    let mut uses = Uses::default();
    for position in 0..body.code.insns.len() {
        let op = body.op(position);
        if let GETSTATIC..=PUTFIELD = op {
            let field = body.member(position);
            let bit = 1 << (field.name.iter().fold(0usize, |hash, &byte| (hash * 31 + usize::from(byte)) % 127));
            uses.touched |= bit;
            uses.written |= if matches!(op, PUTSTATIC | PUTFIELD) { bit } else { 0 };
            uses.escapes |= op == PUTSTATIC;
            if op == GETSTATIC && field.descriptor.len() > 1 && field.descriptor != b"Ljava/lang/String;" {
                let declared = program.resolve_field(field);
                uses.escapes |= declared.is_none() && !is_self_contained(field);
                uses.statics.extend(declared.filter(|_| !field.name.starts_with(b"$SwitchMap$")));
            }
        }
        for (op, callee) in called(body, position, handles) {
            uses.callees.extend(dispatch.targets(op, callee));
            uses.escapes |= !is_self_contained(callee) && program.resolve_method(callee).is_none();
        }
    }
    uses.callees.sort_unstable();
    uses.callees.dedup();
    uses
}

fn is_self_contained(member: MemberRef) -> bool {
    match member.owner {
        b"java/lang/Object" => !matches!(member.name, b"wait" | b"notify" | b"notifyAll"),
        b"java/lang/System" => member.name == b"arraycopy",
        owner if owner.starts_with(b"java/") && (owner.ends_with(b"Exception") || owner.ends_with(b"Error")) => {
            member.name == b"<init>"
        }
        owner if !owner.starts_with(b"java/") => owner.starts_with(b"["),
        owner => SELF_CONTAINED.split(' ').any(|start| owner.starts_with(start.as_bytes())),
    }
}
