//! Field and method descriptors (JVMS 4.3). Malformed ones give odd answers, never a panic.

/// The descriptors of int, long, float and double, in the order that opcode families use.
pub const NUMERIC: [&[u8]; 4] = [b"I", b"J", b"F", b"D"];

/// How far a type's opcode lies from that of `int` in the families of loads, stores and returns.
pub fn kind(field: &[u8]) -> u8 {
    match field {
        b"J" => 1,
        b"F" => 2,
        b"D" => 3,
        [b'B' | b'C' | b'I' | b'S' | b'Z'] => 0,
        _ => 4,
    }
}

/// What a value of this type is on the stack: one of [`NUMERIC`], or an object.
pub fn on_stack(field: &[u8]) -> &'static [u8] {
    NUMERIC.get(usize::from(kind(field))).copied().unwrap_or(b"Ljava/lang/Object;")
}

/// The descriptor of each parameter of a method.
pub fn parameters(method: &[u8]) -> impl Iterator<Item = &[u8]> {
    let mut rest = method.get(1..).unwrap_or_default();
    std::iter::from_fn(move || {
        let element = rest.iter().position(|&byte| byte != b'[')?;
        let last = match rest[element] {
            b')' => return None,
            b'L' => rest.iter().position(|&byte| byte == b';')?,
            _ => element,
        };
        rest.split_off(..=last)
    })
}

pub fn return_type(method: &[u8]) -> &[u8] {
    let parameters: usize = parameters(method).map(<[u8]>::len).sum();
    method.get(parameters + 2..).unwrap_or_default()
}

/// How many stack or local slots a value of this type takes.
pub fn words(field: &[u8]) -> usize {
    match field {
        b"V" => 0,
        b"J" | b"D" => 2,
        _ => 1,
    }
}

/// The class in `Lpackage/Class;`.
pub fn class_name(field: &[u8]) -> Option<&[u8]> {
    field.strip_prefix(b"L")?.strip_suffix(b";")
}

/// Whether all of a method's parameters are primitives or strings.
pub fn takes_only_values(method: &[u8]) -> bool {
    parameters(method).all(|parameter| parameter.len() == 1 || parameter == b"Ljava/lang/String;")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_parenthesis_in_a_class_name_does_not_end_the_parameters() {
        let method = b"(I[[JLa)b;[La;)La)c;";
        assert_eq!(parameters(method).collect::<Vec<_>>(), [&b"I"[..], b"[[J", b"La)b;", b"[La;"]);
        assert_eq!(return_type(method), b"La)c;");
    }
}
