//! Which lines lie inside methods and constructors.

use std::ops::Range;

use super::lexer::{Kind, Language};
use super::syntax::Syntax;
use super::text::Source;

/// For each line from the first, whether it holds a token of a body, be that only a brace.
/// `None` for a language that we cannot read.
pub fn lines_in_methods(source: &Source) -> Option<Vec<bool>> {
    let body_at = match source.language {
        Language::Java => java_body,
        Language::Kotlin => kotlin_body,
        Language::Other => return None,
    };
    let syntax = &Syntax::of(source);
    let mut inside = vec![false; source.line_count()];
    let mut at = 0;
    while at < syntax.words.len() {
        let body = body_at(syntax, at).unwrap_or(at..at);
        for word in &syntax.words[body.clone()] {
            inside[word.line - 1..source.line_at(word.span.end - 1)].fill(true);
        }
        at = body.end.max(at + 1);
    }
    Some(inside)
}

fn block(syntax: &Syntax, at: usize) -> Option<Range<usize>> {
    (syntax.word(at) == "{").then(|| at..syntax.partner(at) + 1)
}

/// The body of the method or constructor whose name this is.
fn java_body(syntax: &Syntax, at: usize) -> Option<Range<usize>> {
    let before = syntax.before(at);
    // A lambda in a field is a method too.
    if before == "->" && syntax.starts_lambda(at - 1) {
        return block(syntax, at);
    }
    if syntax.kind(at) != Kind::Name || matches!(before, "new" | "record" | "." | ",") {
        return None;
    }
    // An enum constant looks like a constructor, but has not the name of a type.
    let could_be_constant = matches!(before, "{" | ";" | "}" | ")" | "public" | "protected" | "private")
        || syntax.kind(at.wrapping_sub(1)) == Kind::Annotation;
    let names_type = |keywords: &[&str]| {
        (0..at)
            .rev()
            .any(|earlier| syntax.word(earlier) == syntax.word(at) && keywords.contains(&syntax.before(earlier)))
    };
    match syntax.word(at + 1) {
        "{" if could_be_constant && names_type(&["record"]) => block(syntax, at + 1),
        "(" => {
            let mut after = syntax.partner(at + 1) + 1;
            if syntax.word(after) == "throws" {
                after = (after..syntax.words.len()).find(|&at| matches!(syntax.word(at), "{" | ";"))?;
            }
            block(syntax, after).filter(|_| !could_be_constant || names_type(&["class", "enum", "record"]))
        }
        _ => None,
    }
}

/// The body of the function, constructor or accessor that this word starts.
fn kotlin_body(syntax: &Syntax, at: usize) -> Option<Range<usize>> {
    let line_of = |at: usize| syntax.words.get(at).map_or(0, |word| word.line);
    let indent = |at: usize| syntax.source.line(line_of(at)).map_or(0, |line| line.len() - line.trim_start().len());
    match (syntax.word(at), syntax.word(at + 1)) {
        ("init", _) => return block(syntax, at + 1),
        ("fun", "interface") => return None,
        ("fun", _) => {}
        // The braces after a primary constructor are the class's.
        ("constructor", "(") if !(0..at).rev().take(8).any(|earlier| syntax.word(earlier) == "class") => {}
        ("get" | "set", "(") if !matches!(syntax.before(at), "." | "?.") => {}
        _ => return None,
    }
    // Nothing but the layout ends a declaration that has no braces.
    let is_past = |&later: &usize| {
        syntax.word(later) == "}"
            || line_of(later) > line_of(later - 1) && indent(later) <= indent(at) && syntax.word(later) != "{"
    };
    let end = syntax.outermost(at + 1..syntax.words.len()).find(is_past).unwrap_or(syntax.words.len());
    let start = syntax.outermost(at + 1..end).find(|&at| matches!(syntax.word(at), "{" | "="))?;
    block(syntax, start).or(Some(start + 1..end))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The lines inside methods end with `//+`.
    fn check(text: &str, language: Language) {
        let found = lines_in_methods(&Source::decode(text.as_bytes(), encoding_rs::UTF_8, language)).unwrap();
        for (line, is_inside) in text.lines().zip(found) {
            assert_eq!(is_inside, line.ends_with("//+"), "{line}");
        }
    }

    #[test]
    fn java_methods_and_constructors_count_and_nothing_else() {
        let text = "enum E {
            A(1) {
                @Override int f() { return 1; } //+
            },
            B(2) {
            };
            static int[] table = {
                1 };
            static {
                if (table[0] > 0) { table[0]++; }
            }
            Runnable r = new Runnable() {
                public <T> java.util.List<T> run()
                    throws Exception, Error { //+
                    // A comment.

                    g(1, //+
                        2); //+
                } //+
            };
            E(int a) { //+
            } //+
            abstract int f();
            record R(int a) {
                R { //+
                } //+
            }
        }";
        check(text, Language::Java);
    }

    #[test]
    fn kotlin_functions_count_with_or_without_braces() {
        let text = "class A private constructor(val a: Int) {
    val b = 1
    val c: Int
        get() = a + b //+
    init { //+
    } //+
    abstract fun f(): Int
    val d = 2
    fun g(
        x: Int = 1,
    ): Int =
        x //+
            .inc() //+
    fun h() { //+
    } //+
}";
        check(text, Language::Kotlin);
    }
}
