//! Narrows what a mutant in a constructor can spoil during a class's initialiser, from all of the class's
//! static state to the constants that it builds, as in `static final Style JSON = new JsonStyle()`.

use super::footprint::is_read_unseen;
use super::recording::Sample;
use super::{Footprints, Probed};
use crate::classfile::op::*;
use crate::jvm::protocol::NodeId;
use crate::mutate::Body;
use crate::project::Program;

/// Those who read some static fields.
pub struct Readers {
    pub nodes: Vec<NodeId>,
    /// By class.
    pub initializers: Vec<usize>,
}

/// `None` unless each of the initialiser's calls to the constructor only makes a constant.
pub fn readers_of_constants(
    probed: &Probed,
    program: &Program,
    footprints: &Footprints,
    class: usize,
    constructor: (usize, usize),
) -> Option<Readers> {
    let owner = &program.classes[class];
    let initializer = owner.file.find_method(b"<clinit>", b"()V")?;
    let fields = constants_built_by(program, &Body::decode(&owner.file, initializer).ok()??, constructor);
    let keeps_to_itself = |sample: &Sample| {
        let mut called =
            sample.methods(program.method_count).filter(|&method| method != owner.first_method + initializer);
        sample.count(program.classes[constructor.0].first_method + constructor.1) as usize == fields.len()
            && called.all(|method| footprints.of_method[method].statics.is_empty())
    };
    let mut runs = probed.initializers.iter().filter(|run| run.class == owner.stored.name);
    if fields.is_empty() || is_read_unseen(owner) || !runs.all(|run| keeps_to_itself(&run.sample)) {
        return None;
    }

    let reads_one = |body: &Body| {
        let mut reads = (0..body.code.insns.len()).filter(|&site| body.op(site) == GETSTATIC);
        reads.any(|site| program.resolve_field(body.member(site)).is_some_and(|field| fields.contains(&field)))
    };
    let mut methods = Vec::new();
    for reader in &program.classes {
        for method in 0..reader.file.methods.len() {
            let number = reader.first_method + method;
            if footprints.of_method[number].statics.contains(&class)
                && reads_one(&Body::decode(&reader.file, method).ok()??)
            {
                methods.push(number);
            }
        }
    }
    let reads = |sample: &Sample| methods.iter().any(|&method| sample.count(method) > 0);
    let nodes = &probed.baseline.tree.nodes;
    let initializers = probed.initializers.iter().filter(|run| reads(&run.sample));
    Some(Readers {
        nodes: (0..nodes.len()).filter(|&node| nodes[node].samples.iter().flatten().any(reads)).collect(),
        initializers: initializers.filter_map(|run| program.find(run.class.as_bytes())).collect(),
    })
}

/// The fields that are given a new object straight from the constructor, whose arguments are all literals.
fn constants_built_by(program: &Program, initializer: &Body, constructor: (usize, usize)) -> Vec<(usize, usize)> {
    let builds = |start: usize| {
        let call = (start + 2..initializer.code.insns.len())
            .find(|&site| !matches!(initializer.op(site), ACONST_NULL..=LDC2_W))?;
        let is_straight = !(start + 1..=call + 1).any(|site| initializer.is_jump_target(site));
        (is_straight
            && initializer.matches(call, &[INVOKESPECIAL, PUTSTATIC])
            && program.resolve_method(initializer.member(call)) == Some(constructor))
        .then(|| program.resolve_field(initializer.member(call + 1)))?
        .filter(|field| program.classes[field.0].file.name() == initializer.class.name())
    };
    (0..initializer.code.insns.len())
        .filter(|&site| initializer.matches(site, &[NEW, DUP]))
        .filter_map(builds)
        .collect()
}
