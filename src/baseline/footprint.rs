//! Which lasting state each method can touch, read from its code.

use std::collections::BTreeSet;

use rayon::prelude::*;

use crate::classfile::op::*;
use crate::classfile::{MemberRef, access, descriptor};
use crate::mutate::{Body, Mutant};
use crate::project::Program;

/// JDK state that outlives a class loader and that the agent cannot put back: an owner, and the
/// start of a method's name.
const JVM_WIDE: [(&str, &str); 20] = [
    ("java/lang/Runtime", "addShutdownHook"),
    ("java/lang/Runtime", "load"),
    ("java/lang/System", "load"),
    ("java/lang/System", "setSecurityManager"),
    ("java/net/Authenticator", "setDefault"),
    ("java/net/CookieHandler", "setDefault"),
    ("java/net/ProxySelector", "setDefault"),
    ("java/net/URL", "setURLStreamHandlerFactory"),
    ("java/security/Security", "addProvider"),
    ("java/security/Security", "insertProviderAt"),
    ("java/security/Security", "removeProvider"),
    ("java/security/Security", "setProperty"),
    ("java/sql/DriverManager", "registerDriver"),
    ("java/time/zone/ZoneRulesProvider", "registerProvider"),
    ("java/util/logging/Logger", "addHandler"),
    ("java/util/logging/Logger", "setLevel"),
    ("javax/management/MBeanServer", "registerMBean"),
    ("javax/net/ssl/HttpsURLConnection", "setDefault"),
    ("javax/net/ssl/SSLContext", "setDefault"),
    ("javax/swing/UIManager", ""),
];
const JDK_PACKAGES: [&[u8]; 7] = [b"java/", b"javax/", b"jdk/", b"sun/", b"org/w3c/", b"org/xml/", b"["];

#[derive(Clone, Default)]
pub struct Footprint {
    /// The project classes whose static state it reads or writes.
    pub statics: BTreeSet<usize>,
    /// It may read any class's static state.
    pub reflects: bool,
    pub changes_jvm: bool,
    /// It calls a library only for the effect, which may last in that library's static state.
    pub tells_library: bool,
}

impl Footprint {
    pub fn absorb(&mut self, other: &Self) {
        self.statics.extend(&other.statics);
        self.reflects |= other.reflects;
        self.changes_jvm |= other.changes_jvm;
        self.tells_library |= other.tells_library;
    }
}

/// By program-wide method number.
pub struct Footprints<'p> {
    program: &'p Program<'p>,
    pub(super) of_method: Vec<Footprint>,
}

impl<'p> Footprints<'p> {
    pub fn scan(program: &'p Program<'p>) -> Self {
        let of_class = |class: usize| {
            (0..program.classes[class].file.methods.len())
                .map(move |method| scan_method(program, class, method).unwrap_or_default())
        };
        Self { program, of_method: (0..program.classes.len()).into_par_iter().flat_map_iter(of_class).collect() }
    }

    /// What the mutant's method touches, and the method that the mutated instruction calls.
    pub fn around(&self, mutant: &Mutant) -> Footprint {
        let class = &self.program.classes[mutant.class];
        let mut footprint = self.of_method[class.first_method + mutant.method].clone();
        let callee =
            || self.program.resolve_method(Body::decode(&class.file, mutant.method).ok()??.member(mutant.sites[0]));
        if let Some((class, method)) = callee() {
            footprint.absorb(&self.of_method[self.program.classes[class].first_method + method]);
        }
        footprint
    }
}

fn scan_method(program: &Program, class: usize, method: usize) -> Option<Footprint> {
    let is_enum = |class: usize| program.classes[class].file.super_name() == b"java/lang/Enum";
    let file = &program.classes[class].file;
    let mut footprint = Footprint::default();
    // The JDK hands out enum constants, and test frameworks read a test's static fields.
    let is_read_unseen = |&class: &usize| is_enum(class) || program.classes[class].stored.is_test;
    footprint.statics.extend(program.lineage(file.name()).into_iter().filter(is_read_unseen));
    for insn in file.code(method).ok()??.insns {
        let member = file.pool.member(insn.pool_index());
        match insn.op {
            GETSTATIC..=PUTFIELD => {
                let lasts = |&(class, field): &(usize, usize)| {
                    program.classes[class].file.fields[field].is(access::STATIC) || is_enum(class)
                };
                footprint.statics.extend(program.resolve_field(member).filter(lasts).map(|(class, _)| class));
            }
            INVOKEVIRTUAL..=INVOKEINTERFACE => {
                footprint.reflects |= member.owner == b"java/lang/reflect/Field"
                    && member.name.starts_with(b"get")
                    && member.descriptor.starts_with(b"(Ljava/lang/Object;)");
                footprint.changes_jvm |= JVM_WIDE
                    .iter()
                    .any(|(owner, name)| member.owner == owner.as_bytes() && member.name.starts_with(name.as_bytes()));
                footprint.tells_library |= tells_library(program, member);
            }
            _ => {}
        }
    }
    Some(footprint)
}

fn tells_library(program: &Program, callee: MemberRef) -> bool {
    let is_library =
        program.find(callee.owner).is_none() && !JDK_PACKAGES.iter().any(|package| callee.owner.starts_with(package));
    is_library
        && callee.name != b"<init>"
        && descriptor::return_type(callee.descriptor) == b"V"
        && !crate::mutate::is_logger(callee.owner)
}
