//! The text of a source file, by lines.

use std::ops::Range;

use encoding_rs::Encoding;

use super::lexer::{Kind, Language, Token, tokens};

pub struct Source {
    pub language: Language,
    /// Every line break is `\n`.
    pub text: String,
    line_starts: Vec<usize>,
}

impl Source {
    /// A byte order mark outranks the encoding.
    pub fn decode(bytes: &[u8], encoding: &'static Encoding, language: Language) -> Self {
        let text = encoding.decode(bytes).0.replace("\r\n", "\n").replace('\r', "\n");
        let later_starts = text.match_indices('\n').map(|(at, _)| at + 1).filter(|&start| start < text.len());
        Self { language, line_starts: std::iter::once(0).chain(later_starts).collect(), text }
    }

    pub fn tokens(&self) -> impl Iterator<Item = Token> {
        tokens(&self.text, self.language)
    }

    pub fn line_count(&self) -> usize {
        self.line_starts.len()
    }

    /// Lines count from 1.
    pub fn line(&self, number: usize) -> Option<&str> {
        self.text[*self.line_starts.get(number.checked_sub(1)?)?..].split('\n').next()
    }

    pub fn line_at(&self, offset: usize) -> usize {
        self.line_starts.partition_point(|&start| start <= offset)
    }

    /// The line and the columns, in bytes, of each piece of a span.
    pub fn pieces(&self, span: Range<usize>) -> impl Iterator<Item = (usize, Range<usize>)> {
        (self.line_at(span.start)..=self.line_at(span.end)).map(move |line| {
            let (start, length) = (self.line_starts[line - 1], self.line(line).map_or(0, str::len));
            (line, span.start.saturating_sub(start).min(length)..(span.end - start).min(length))
        })
    }

    /// With slashes, as class files write it.
    pub fn declared_package(&self) -> String {
        let code = self.tokens().filter(|token| token.kind != Kind::Comment);
        let mut words = code.map(|token| &self.text[token.span]);
        let mut parts = Vec::new();
        if words.find(|word| matches!(*word, "package" | "import" | "{")) == Some("package") {
            while let Some(part) = words.next() {
                parts.push(part.trim_matches('`'));
                if words.next() != Some(".") {
                    break;
                }
            }
        }
        parts.join("/")
    }

    /// Whether it declares a type of this simple name, or gives that name to its Kotlin functions.
    pub fn declares(&self, name: &str) -> bool {
        let words: Vec<&str> = self.tokens().map(|token| &self.text[token.span]).collect();
        words.windows(3).any(|words| match *words {
            ["class" | "interface" | "@interface" | "enum" | "record" | "object", declared, _] => declared == name,
            ["JvmName", "(", declared] => declared.trim_matches('"') == name,
            _ => false,
        })
    }
}

/// Browsers and SARIF count columns in UTF-16.
pub fn utf16_columns(line: &str, bytes: &Range<usize>) -> Range<usize> {
    let units = |text: &str| if text.is_ascii() { text.len() } else { text.encode_utf16().count() };
    let start = units(&line[..bytes.start]);
    start..start + units(&line[bytes.clone()])
}
