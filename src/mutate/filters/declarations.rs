//! Filters that go by how a method or its class is declared.

use super::switches::is_enum_table;
use crate::classfile::op::*;
use crate::classfile::{Attribute, ClassFile, Member, Nesting, access, descriptor};
use crate::mutate::Body;
use crate::project::Program;

const OPT_OUT_ANNOTATIONS: [&[u8]; 4] = [b"Generated;", b"GeneratedReport;", b"DoNotMutate;", b"CoverageIgnore;"];
const OPTED_OUT: &str = "annotated as generated or not to be mutated";
const MAX_NESTING: usize = 64;

/// Why a whole method is left alone, if it is.
pub fn generated(body: &Body, host: &Member, siblings: &[Body]) -> Option<&'static str> {
    let class = body.class;
    let is_groovy = |name: &[u8]| name.starts_with(b"groovy/lang/") || name.starts_with(b"org/codehaus/groovy/runtime");
    if opts_out(class, &class.attributes) || opts_out(class, &host.attributes) {
        Some(OPTED_OUT)
    } else if class.interface_names().any(is_groovy) {
        Some("Groovy class")
    } else if is_enum_plumbing(body) {
        Some("compiler's method of an enum")
    } else if is_record_plumbing(body, siblings) {
        Some("compiler's method of a record")
    } else {
        None
    }
}

/// Why a method is left alone that only serves the compiler's code elsewhere.
pub(super) fn plumbing(body: &Body) -> Option<&'static str> {
    let class = body.class;
    let holds_tables =
        class.access & access::SYNTHETIC != 0 && class.fields.iter().any(|field| is_enum_table(field.name));
    let is_marked_host = || {
        let name = body.method.name;
        let host = &name[..name.iter().position(|&byte| byte == b'$').unwrap_or_default()];
        let mut namesakes = class.methods.iter().filter(|method| method.name == host).peekable();
        namesakes.peek().is_some() && namesakes.all(|method| opts_out(class, &method.attributes))
    };
    if holds_tables {
        Some("compiler's code for an enum switch")
    } else {
        // Kotlin names a function's lambdas and default values after it.
        (body.is_kotlin() && is_marked_host()).then_some(OPTED_OUT)
    }
}

fn opts_out(class: &ClassFile, attributes: &[Attribute]) -> bool {
    class.annotations(attributes).iter().any(|name| OPT_OUT_ANNOTATIONS.iter().any(|suffix| name.ends_with(suffix)))
}

fn is_enum_plumbing(body: &Body) -> bool {
    let takes = |parameters: &[u8]| body.method.descriptor.starts_with(parameters);
    body.class.is_enum()
        && (body.method.name == b"values" && takes(b"()")
            || body.method.name == b"valueOf" && takes(b"(Ljava/lang/String;)"))
}

fn is_record_plumbing(body: &Body, siblings: &[Body]) -> bool {
    if body.class.super_name() != b"java/lang/Record" {
        return false;
    }
    let last = body.len().saturating_sub(2);
    let delegates = body.len() <= 4 && body.op(last) == INVOKEDYNAMIC && body.member(last).name == body.method.name;
    let reads_component =
        body.len() == 3 && body.matches(0, &[ALOAD, GETFIELD]) && body.member(1).name == body.method.name;
    // An implicit accessor carries the line of the header, which nothing in the record precedes.
    delegates
        || reads_component
            && siblings.iter().all(|sibling| {
                sibling.line(0) >= body.line(0) || sibling.method.name == b"<init>" || is_object_method(sibling)
            })
}

fn is_object_method(body: &Body) -> bool {
    matches!(body.method.name, b"toString" | b"hashCode" | b"equals")
        && body.op(body.len().saturating_sub(2)) == INVOKEDYNAMIC
}

/// Whether JSpecify declares the method's result non-null: the nearest marker decides.
pub fn never_returns_null(program: &Program, body: &Body) -> bool {
    let marker = |class: &ClassFile, attributes: &[Attribute]| {
        class.annotations(attributes).into_iter().find_map(|name| match descriptor::class_name(name)? {
            b"org/jspecify/annotations/NullMarked" => Some(true),
            b"org/jspecify/annotations/NullUnmarked" => Some(false),
            _ => None,
        })
    };
    let find = |name: &[u8]| program.find(name).map(|class| &program.classes[class].file);
    let enclosing = std::iter::successors(find(body.class.name()), |class| match class.nesting() {
        Nesting::Member { outer, .. } => find(outer),
        Nesting::InMethod(method) => find(method.owner),
        Nesting::TopLevel => None,
    });
    let name = body.class.name();
    let package = &name[..name.iter().rposition(|&byte| byte == b'/').map_or(0, |slash| slash + 1)];
    let mut scopes =
        enclosing.take(MAX_NESTING).chain(find(&[package, b"package-info"].concat())).chain(find(b"module-info"));
    let marked = marker(body.class, &body.method.attributes)
        .or_else(|| scopes.find_map(|class| marker(class, &class.attributes)));
    // A lambda's return type is the interface's, which this class does not record.
    marked == Some(true)
        && !body.is_lambda()
        && !body.class.return_type_annotations(body.method).iter().any(|name| name.ends_with(b"Nullable;"))
}
