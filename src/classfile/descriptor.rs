//! Field and method descriptors (JVMS 4.3). Malformed ones give odd answers, never a panic.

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
