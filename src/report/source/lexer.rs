//! Splits Java and Kotlin into tokens. It accepts any text, since a source need not be the one that was compiled.

use std::ops::Range;
use std::path::Path;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Language {
    Java,
    Kotlin,
    /// Groovy, Scala and the like: read as Java, which is good enough for colours and nothing else.
    Other,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    Comment,
    Text,
    Number,
    Keyword,
    Annotation,
    Name,
    Symbol,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Token {
    pub kind: Kind,
    pub span: Range<usize>,
}

/// The longer come before those that they start with.
const SYMBOLS: [&str; 25] = [
    ">>>=", ">>>", "<<=", ">>=", "===", "!==", "<<", ">>", "<=", ">=", "==", "!=", "&&", "||", "++", "--", "+=", "-=",
    "*=", "/=", "%=", "&=", "|=", "^=", "->",
];
const KOTLIN_SYMBOLS: [&str; 5] = ["..<", "..", "?.", "?:", "!!"];

impl Language {
    pub fn of(path: &Path) -> Self {
        match path.extension().and_then(|extension| extension.to_str()) {
            Some("java") => Self::Java,
            Some("kt" | "kts") => Self::Kotlin,
            _ => Self::Other,
        }
    }

    #[rustfmt::skip]
    fn is_keyword(self, word: &str) -> bool {
        let in_both = matches!(word, "abstract" | "break" | "catch" | "class" | "continue" | "do" | "else" | "enum"
            | "false" | "final" | "finally" | "for" | "if" | "import" | "interface" | "null" | "package" | "private"
            | "protected" | "public" | "return" | "super" | "this" | "throw" | "true" | "try" | "while");
        in_both || if self == Self::Kotlin {
            matches!(word, "as" | "companion" | "const" | "constructor" | "fun" | "in" | "internal" | "is" | "lateinit"
                | "object" | "override" | "sealed" | "suspend" | "typealias" | "val" | "var" | "when")
        } else {
            matches!(word, "assert" | "boolean" | "byte" | "case" | "char" | "default" | "double" | "extends" | "float"
                | "implements" | "instanceof" | "int" | "long" | "native" | "new" | "short" | "static" | "strictfp"
                | "switch" | "synchronized" | "throws" | "transient" | "void" | "volatile")
        }
    }
}

pub fn tokens(text: &str, language: Language) -> impl Iterator<Item = Token> {
    let mut end = 0;
    std::iter::from_fn(move || {
        let start = end + text[end..].find(|character: char| !character.is_whitespace())?;
        let (kind, length) = first_token(&text[start..], language);
        end = text.ceil_char_boundary(start + length);
        Some(Token { kind, span: start..end })
    })
}

fn first_token(text: &str, language: Language) -> (Kind, usize) {
    let is_kotlin = language == Language::Kotlin;
    match text.as_bytes() {
        [b'/', b'/', ..] => (Kind::Comment, text.find('\n').unwrap_or(text.len())),
        [b'/', b'*', ..] => (Kind::Comment, comment_length(text.as_bytes(), is_kotlin)),
        [b'"' | b'\'', ..] => (Kind::Text, quoted_length(text.as_bytes(), is_kotlin)),
        [b'`', ..] => (Kind::Name, quoted_length(text.as_bytes(), false)),
        [b'0'..=b'9', ..] | [b'.', b'0'..=b'9', ..] => (Kind::Number, number_length(text.as_bytes())),
        [b'@', ..] if word_length(&text[1..]) > 0 => (Kind::Annotation, 1 + word_length(&text[1..])),
        [b':', b':', ..] => (Kind::Symbol, 2),
        _ => match word_length(text) {
            0 => {
                let mut symbols = KOTLIN_SYMBOLS.iter().filter(|_| is_kotlin).chain(&SYMBOLS);
                (Kind::Symbol, symbols.find(|&symbol| text.starts_with(symbol)).map_or(1, |symbol| symbol.len()))
            }
            length => (if language.is_keyword(&text[..length]) { Kind::Keyword } else { Kind::Name }, length),
        },
    }
}

fn word_length(text: &str) -> usize {
    text.find(|character: char| !character.is_alphanumeric() && !matches!(character, '_' | '$')).unwrap_or(text.len())
}

fn comment_length(text: &[u8], nests: bool) -> usize {
    let (mut depth, mut length) = (1, 2);
    while depth > 0 && length < text.len() {
        (depth, length) = match text[length..] {
            [b'*', b'/', ..] => (depth - 1, length + 2),
            [b'/', b'*', ..] if nests => (depth + 1, length + 2),
            _ => (depth, length + 1),
        };
    }
    length
}

/// A Kotlin template, with any quotes inside it, is part of its string.
fn quoted_length(text: &[u8], is_kotlin: bool) -> usize {
    let is_block = text.starts_with(b"\"\"\"");
    let quote = &text[..if is_block { 3 } else { 1 }];
    let (mut braces, mut length) = (0, quote.len());
    while length < text.len() {
        match text[length..] {
            [b'\n', ..] if !is_block => break,
            [b'\\', ..] if !(is_kotlin && is_block) => length += 1,
            [b'$', b'{', ..] if is_kotlin && braces == 0 => (braces, length) = (1, length + 1),
            [b'{', ..] if braces > 0 => braces += 1,
            [b'}', ..] if braces > 0 => braces -= 1,
            // A raw string may end in quotes of its own.
            [b'"', b'"', b'"', b'"', ..] if is_kotlin && is_block => {}
            _ if braces == 0 && text[length..].starts_with(quote) => return length + quote.len(),
            _ => {}
        }
        length += 1;
    }
    length
}

fn number_length(text: &[u8]) -> usize {
    let exponent = if matches!(text, [b'0', b'x' | b'X', ..]) { b'p' } else { b'e' };
    let belongs = |&at: &usize| match text[at] {
        b'.' => text.get(at + 1).is_some_and(u8::is_ascii_digit),
        b'+' | b'-' => text[at - 1].to_ascii_lowercase() == exponent,
        byte => byte.is_ascii_alphanumeric() || byte == b'_',
    };
    1 + (1..text.len()).take_while(belongs).count()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn words(text: &str, language: Language) -> Vec<&str> {
        tokens(text, language).map(|token| &text[token.span]).collect()
    }

    #[test]
    fn operators_in_literals_and_comments_are_not_tokens() {
        let java = "a>>>=1e-3+0xE-'\\''/* < /* */\"+\\\"\"// -\n\"\"\"\n\"a\"\\\"\"\"\n\"\"\"é";
        let expected = [
            "a",
            ">>>=",
            "1e-3",
            "+",
            "0xE",
            "-",
            "'\\''",
            "/* < /* */",
            "\"+\\\"\"",
            "// -",
            "\"\"\"\n\"a\"\\\"\"\"\n\"\"\"",
            "é",
        ];
        assert_eq!(words(java, Language::Java), expected);

        let kotlin = r#"/* /* */ */"${f("x"[0])}"1..2 `a b`?:"""\"""""#;
        let expected = ["/* /* */ */", r#""${f("x"[0])}""#, "1", "..", "2", "`a b`", "?:", r#""""\"""""#];
        assert_eq!(words(kotlin, Language::Kotlin), expected);
    }
}
