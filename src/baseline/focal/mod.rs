//! Links each test to its focal methods: those that it really checks, and not just executes.
//!
//! The tests' code says which calls their assertions check, and the baseline says which methods
//! each call ran. A link then passes on to the private methods and lambdas that the test ran below it.

mod checks;

use std::collections::{BTreeSet, HashMap};

use rayon::prelude::*;

use super::calls::Fields;
use super::{CallGraph, Dispatch, Tree};
use crate::classfile::op::*;
use crate::classfile::{MemberRef, Nesting, access, text};
use crate::jvm::protocol::{NodeId, NodeKind};
use crate::mutate::Body;
use crate::project::Class;
use checks::{Checks, Link};

/// What the code alone says, before any test has run.
pub struct Oracles<'p> {
    /// By program-wide method number, for the tests' own methods.
    checks: HashMap<usize, Checks<'p>>,
    /// For each method, those that it passes a link on to.
    heirs: Vec<Vec<usize>>,
    equals_methods: Vec<Link<'p>>,
}

/// For each method, its focal tests, ascending.
pub struct FocalTests(Vec<Vec<NodeId>>);

/// Answers questions about the calls that tests make.
struct Resolver<'r, 'p> {
    dispatch: &'r Dispatch<'p>,
    graph: &'r CallGraph<'p>,
    /// The instance methods under test, which a call through a library's type may run.
    by_signature: HashMap<(&'p [u8], &'p [u8]), Vec<usize>>,
}

impl<'p> Oracles<'p> {
    pub fn scan(dispatch: &Dispatch<'p>, graph: &CallGraph<'p>) -> Self {
        let classes = &dispatch.program.classes;
        let mut by_signature: HashMap<_, Vec<usize>> = HashMap::new();
        for class in classes.iter().filter(|class| class.stored.is_main) {
            for (number, method) in (class.first_method..).zip(&class.file.methods) {
                if !method.is(access::STATIC | access::PRIVATE) {
                    by_signature.entry((method.name, method.descriptor)).or_default().push(number);
                }
            }
        }
        let resolver = &Resolver { dispatch, graph, by_signature };
        let of_class = |class: &'p Class<'p>| {
            let handles = class.file.bootstrap_handles();
            let bodies = Body::decode_all(&class.file).unwrap_or_default().into_iter();
            bodies.map(move |body| (class.first_method + body.index, checks::scan(resolver, &body, &handles)))
        };
        let heirs_of = |method: usize| {
            graph.methods[method].callees.iter().copied().filter(|&callee| inherits(graph, method, callee)).collect()
        };
        let equals = resolver.by_signature.get(&(&b"equals"[..], &b"(Ljava/lang/Object;)Z"[..]));
        Self {
            equals_methods: equals.into_iter().flatten().copied().map(Link::Method).collect(),
            checks: classes.par_iter().filter(|class| !class.stored.is_main).flat_map_iter(of_class).collect(),
            heirs: (0..graph.methods.len()).into_par_iter().map(heirs_of).collect(),
        }
    }

    pub fn link(&self, tree: &Tree) -> FocalTests {
        let is_test = |&node: &NodeId| tree.nodes[node].kind == NodeKind::Test && tree.nodes[node].is_usable();
        let tests = (0..tree.nodes.len()).into_par_iter().filter(is_test);
        let links: Vec<_> = tests.map(|test| (test, self.focal_methods(tree, test))).collect();
        let mut by_method = vec![Vec::new(); self.heirs.len()];
        for (test, methods) in links {
            methods.into_iter().for_each(|method| by_method[method].push(test));
        }
        FocalTests(by_method)
    }

    fn focal_methods<'o>(&'o self, tree: &Tree, test: NodeId) -> BTreeSet<usize> {
        let methods_of = |node: NodeId| tree.nodes[node].methods_executed(self.heirs.len());
        let mut executed: Vec<usize> = tree.lineage(test).flat_map(methods_of).collect();
        executed.sort_unstable();
        let own: Vec<&Checks> = methods_of(test).filter_map(|method| self.checks.get(&method)).collect();
        let stored: Vec<_> =
            executed.iter().filter_map(|method| self.checks.get(method)).flat_map(|checks| &checks.stored).collect();
        let resolve = |mut pending: Vec<&'o Link<'p>>| {
            let (mut methods, mut fields) = (BTreeSet::new(), BTreeSet::new());
            let mut heirs: Vec<usize> = Vec::new();
            let mut admit = |method: usize| executed.binary_search(&method).is_ok() && methods.insert(method);
            while let Some(link) = pending.pop() {
                match *link {
                    Link::Method(method) if admit(method) => match self.checks.get(&method) {
                        Some(helper) => pending.extend(&helper.returned),
                        None => heirs.extend(&self.heirs[method]),
                    },
                    Link::Field(name) if fields.insert(name) => {
                        pending.extend(stored.iter().filter(|(field, _)| *field == name).flat_map(|(_, links)| links));
                    }
                    _ => {}
                }
            }
            while let Some(heir) = heirs.pop() {
                if admit(heir) {
                    heirs.extend(&self.heirs[heir]);
                }
            }
            methods.retain(|method| !self.checks.contains_key(method));
            methods
        };
        let handed = own.iter().flat_map(|checks| &checks.handed);
        let handed = handed.filter(|(helper, _)| self.checks.get(helper).is_some_and(|helper| helper.has_oracle));
        let mut links: Vec<_> =
            own.iter().flat_map(|checks| &checks.checked).chain(handed.flat_map(|(_, links)| links)).collect();
        if own.iter().any(|checks| checks.compares_objects) {
            links.extend(&self.equals_methods);
        }
        let checked = resolve(links);
        if !checked.is_empty() {
            return checked;
        }
        // A test with no assertion expects an exception from its last call, or none. Its set-up is no part of that.
        let is_the_test = |checks: &&&Checks| tree.nodes[test].id.contains(&*text(checks.name));
        resolve(own.iter().filter(is_the_test).flat_map(|checks| &checks.last_call).collect())
    }
}

/// Whether checking `caller` is the only way to check `callee`, or `caller` is another way to call it.
fn inherits(graph: &CallGraph, caller: usize, callee: usize) -> bool {
    let [(from, caller), (to, callee)] = [caller, callee].map(|method| graph.locate(method));
    let (caller, callee) = (&from.file.methods[caller], &to.file.methods[callee]);
    let is_in_hidden_class = || match to.file.nesting() {
        Nesting::TopLevel => false,
        Nesting::Member { access: flags, .. } => flags & access::PRIVATE != 0,
        Nesting::InMethod(_) => true,
    };
    let is_same_nest = from.top_level_name() == to.top_level_name();
    let is_own_or_super = std::ptr::eq(from, to) || from.file.super_name() == to.file.name();
    from.stored.is_main
        && (is_same_nest
            && (callee.is(access::PRIVATE | access::SYNTHETIC)
                || caller.name.starts_with(b"access$")
                || is_in_hidden_class())
            || is_own_or_super && caller.name == callee.name)
}

impl FocalTests {
    pub fn of(&self, method: usize) -> &[NodeId] {
        &self.0[method]
    }
}

impl<'p> Resolver<'_, 'p> {
    fn class(&self, name: &[u8]) -> Option<&Class<'p>> {
        self.dispatch.program.find(name).map(|class| &self.dispatch.program.classes[class])
    }

    fn is_under_test(&self, class: &[u8]) -> bool {
        self.class(class).is_some_and(|class| class.stored.is_main)
    }

    fn is_of_tests(&self, class: &[u8]) -> bool {
        self.class(class).is_some_and(|class| !class.stored.is_main)
    }

    fn targets(&self, op: u8, callee: MemberRef<'p>) -> Vec<usize> {
        let targets: Vec<usize> = self.dispatch.targets(op, callee).collect();
        let may_be_overridden =
            matches!(op, INVOKEVIRTUAL | INVOKEINTERFACE) && !callee.owner.starts_with(b"java/lang/String");
        match self.by_signature.get(&(callee.name, callee.descriptor)) {
            Some(namesakes) if targets.is_empty() && may_be_overridden => namesakes.clone(),
            _ => targets,
        }
    }

    /// The fields that any of these methods touches, and those that it writes.
    fn fields_used(&self, methods: &[usize]) -> (Fields, Fields) {
        let uses = methods.iter().map(|&method| &self.graph.methods[method]);
        uses.fold((0, 0), |(touched, written), uses| (touched | uses.touched, written | uses.written))
    }
}
