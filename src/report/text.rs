//! Puts the user's text, such as names and source lines, where it must stay text.

/// Escapes what a terminal or a CI log would act on, and what XML cannot hold.
pub fn printable(text: &str) -> String {
    let mut escaped = String::with_capacity(text.len());
    for character in text.chars() {
        let reorders_text = matches!(character, '\u{2028}'..='\u{202E}' | '\u{2066}'..='\u{2069}');
        if character.is_control() || reorders_text || matches!(character, '\u{FFFE}' | '\u{FFFF}') {
            escaped.extend(character.escape_default());
        } else if character == '[' && (escaped.ends_with("##") || escaped.ends_with("##vso")) {
            // GitHub and Azure find such commands anywhere in a line.
            escaped.extend(character.escape_unicode());
        } else {
            escaped.push(character);
        }
    }
    escaped
}

/// For a spreadsheet, which would evaluate a cell that looks like a formula.
pub fn cell(text: &str) -> String {
    let guard = if text.trim_start().starts_with(['=', '+', '-', '@']) { "'" } else { "" };
    format!("{guard}{}", printable(text))
}

pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// The start of a text that is longer than `limit` characters.
pub fn clipped(text: &str, limit: usize) -> String {
    text.char_indices().nth(limit).map_or_else(|| text.to_owned(), |(end, _)| format!("{}…", &text[..end]))
}

/// The parts of a test's name, which is in Pitest's form.
pub struct TestName<'a> {
    pub class: &'a str,
    id: &'a str,
}

impl<'a> TestName<'a> {
    pub fn of(name: &'a str) -> Self {
        // JUnit 4 repeats the class at the end, and anything may stand in between.
        let repeated = name.strip_suffix(')').and_then(|name| name.rsplit_once('('));
        if let Some((start, class)) = repeated
            && let Some(id) = start.strip_prefix(class).and_then(|rest| rest.strip_prefix('.'))
        {
            return Self { class, id };
        }
        let plain = &name[..name.find(['[', '(']).unwrap_or(name.len())];
        match plain.rsplit_once('.') {
            Some((class, last)) if !last.starts_with(char::is_uppercase) => {
                Self { class, id: &name[class.len() + 1..] }
            }
            _ => Self { class: name, id: "" },
        }
    }

    /// For people: `ClientTest.isVIP #2`.
    pub fn short(&self) -> String {
        let mut short = self.class.rsplit('.').next().unwrap_or_default().to_owned();
        let Some(segments) = self.id.strip_prefix("[engine:").and_then(|id| id.strip_suffix(']')) else {
            return if self.id.is_empty() { short } else { format!("{short}.{}", self.id) };
        };
        for (_, value) in segments.split("]/[").filter_map(|segment| segment.split_once(':')) {
            let value = percent_encoding::percent_decode_str(value).decode_utf8_lossy();
            if value != self.class {
                short.push(if value.starts_with('#') { ' ' } else { '.' });
                short.push_str(value.split('(').next().unwrap_or_default());
            }
        }
        short
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_test_has_a_class_and_a_short_name_in_every_framework() {
        for (name, short) in [
            ("a.FooTest", "FooTest"),
            ("a.FooTest.t", "FooTest.t"),
            ("a.FooTest.t[1.5 (x)](a.FooTest)", "FooTest.t[1.5 (x)]"),
            ("a.FooTest.[engine:junit-jupiter]/[class:a.FooTest]/[method:t()]", "FooTest.t"),
            (
                "a.FooTest.[engine:e]/[class:a.FooTest]/[nested-class:In]/[test-template:t(%5BI)]/[invocation:#2]",
                "FooTest.In.t #2",
            ),
        ] {
            assert_eq!((TestName::of(name).class, &*TestName::of(name).short()), ("a.FooTest", short));
        }
    }

    #[test]
    fn commands_and_formulas_are_defused() {
        assert_eq!(printable("\u{1b}[2J\n##[error]é\u{202E}"), r"\u{1b}[2J\n##\u{5b}error]é\u{202e}");
        assert_eq!(["=1+1", " @a", "\t-1", "a=b"].map(cell), ["'=1+1", "' @a", r"'\t-1", "a=b"]);
    }
}
