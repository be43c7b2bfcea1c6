//! For each kind of change, the places in a passage that it could be made at.

use std::ops::Range;

use super::lexer::Kind;
use super::syntax::{Binding, Syntax, is_primitive};

/// What a mutant changes, in the terms of the source.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Target<'a> {
    /// Any condition, which is negated.
    Negation,
    /// An ordered comparison, which gains or loses its `=`.
    Boundary,
    /// An ordered comparison, or else any other condition, whose jump is always or never taken.
    Jump {
        is_ordered: bool,
    },
    /// The first operator, which becomes the second.
    Arithmetic(&'static str, &'static str),
    /// The same for a comparison, `&&` or `||`, as far as the jumps show which it is.
    Condition(&'a str, &'a str),
    Increment {
        is_reversed: bool,
    },
    Minus,
    Call {
        name: &'a str,
        is_dropped: bool,
    },
    /// A returned value, and what stands for it.
    Return(&'a str),
}

pub struct Candidate {
    pub words: Range<usize>,
    pub replacement: Option<String>,
    /// The word before which its instruction is written.
    pub done_at: usize,
}

impl Target<'_> {
    /// Whether compilers make such instructions for loops, assertions and the like, with no token to show for them.
    pub fn can_be_implicit(self) -> bool {
        matches!(
            self,
            Self::Negation | Self::Boundary | Self::Jump { .. } | Self::Condition(..) | Self::Increment { .. }
        )
    }

    /// Whether this word compiles to the same jumps when it is negated, as `!(a >= b)` does to those of `a < b`.
    pub fn is_confused_by(self, word: &str) -> bool {
        matches!((self, word), (Self::Condition("&&", _), "||") | (Self::Condition("||", _), "&&"))
            || matches!(self, Self::Condition(from, _) if negated(from) == Some(word))
    }

    /// In the order of their instructions, which is that of evaluation.
    pub fn candidates(self, syntax: &Syntax, passage: Range<usize>) -> Vec<Candidate> {
        let mut found = Vec::new();
        for at in passage {
            match self {
                Self::Negation => found.extend(comparison(syntax, at, negated).into_iter().chain(tests(syntax, at))),
                Self::Boundary => found.extend(comparison(syntax, at, moved)),
                Self::Jump { is_ordered } => {
                    let wanted =
                        comparison(syntax, at, negated).filter(|_| moved(syntax.word(at)).is_some() == is_ordered);
                    let all = wanted.into_iter().chain(tests(syntax, at).filter(|_| !is_ordered));
                    found.extend(all.map(|candidate| Candidate { replacement: None, ..candidate }));
                }
                Self::Arithmetic(from, to) => found.extend(arithmetic(syntax, at, from, to)),
                Self::Condition(from, to) if syntax.word(at) == from => {
                    // The jump that a connective stands for is that of its left operand.
                    let candidate = swap_binary(syntax, at, to);
                    found.push(if negated(from).is_some() {
                        candidate
                    } else {
                        Candidate { done_at: at, ..candidate }
                    });
                }
                Self::Condition(..) => {}
                Self::Increment { is_reversed } => found.extend(increment(syntax, at, is_reversed)),
                Self::Minus => found.extend(minus(syntax, at)),
                Self::Call { name, is_dropped } => found.extend(call(syntax, at, name, is_dropped)),
                Self::Return(value) => found.extend(returned(syntax, at, value)),
            }
        }
        found.retain(|candidate| !candidate.words.is_empty());
        found.sort_by_key(|candidate| (candidate.done_at, std::cmp::Reverse(candidate.words.start)));
        found.dedup_by_key(|candidate| candidate.words.clone());
        found
    }
}

fn swap(syntax: &Syntax, at: usize, with: impl Into<String>) -> Candidate {
    let done_at = match syntax.binding(at) {
        Some(Binding::Assignment) => syntax.operand_end(at, Binding::Separator),
        Some(binding) => syntax.operand_end(at, binding),
        None if syntax.follows_operand(at) => at + 1,
        None => syntax.operand_end(at, Binding::Unary),
    };
    Candidate { words: at..at + 1, replacement: Some(with.into()), done_at }
}

/// As `swap`, but with no replacement if that binds otherwise, and would take other operands from its neighbours.
fn swap_binary(syntax: &Syntax, at: usize, with: &str) -> Candidate {
    let is_product = |word| matches!(word, "*" | "/" | "%");
    let rivals = match syntax.binding(at) {
        Some(Binding::Logic) => Some((Binding::Choice, Binding::Logic)),
        Some(Binding::BitOr | Binding::BitXor | Binding::BitAnd) => Some((Binding::Logic, Binding::BitAnd)),
        Some(Binding::Sum | Binding::Product) if is_product(syntax.word(at)) != is_product(with) => {
            Some((Binding::Shift, Binding::Product))
        }
        _ => None,
    };
    let has_rival = rivals.is_some_and(|(looser, tightest)| {
        let mut neighbours = syntax.outermost(syntax.operand_start(at, looser)..syntax.operand_end(at, looser));
        neighbours.any(|other| other != at && syntax.binding(other).is_some_and(|binding| binding <= tightest))
    });
    let candidate = swap(syntax, at, with);
    Candidate { replacement: candidate.replacement.filter(|_| !has_rival), ..candidate }
}

fn negated(comparison: &str) -> Option<&'static str> {
    let pairs = [("<", ">="), (">", "<="), ("==", "!="), ("===", "!==")];
    pairs.iter().flat_map(|&(a, b)| [(a, b), (b, a)]).find(|pair| pair.0 == comparison).map(|pair| pair.1)
}

fn moved(comparison: &str) -> Option<&'static str> {
    [("<", "<="), ("<=", "<"), (">", ">="), (">=", ">")].iter().find(|pair| pair.0 == comparison).map(|pair| pair.1)
}

fn comparison(syntax: &Syntax, at: usize, change: fn(&str) -> Option<&'static str>) -> Option<Candidate> {
    change(syntax.word(at)).map(|other| swap(syntax, at, other))
}

/// The booleans that this word branches on, but for comparisons.
fn tests(syntax: &Syntax, at: usize) -> impl Iterator<Item = Candidate> {
    let left = || Some(syntax.operand_start(at, Binding::Logic)..at);
    let right = |stop| Some(at + 1..syntax.operand_end(at, stop));
    let operands = match syntax.word(at) {
        "&&" | "||" => [left(), right(Binding::Logic)],
        "?" if !syntax.is_kotlin() => [left(), None],
        "!" => [right(Binding::Unary), None],
        "if" | "while" => [Some(at + 2..syntax.partner(at + 1)), None],
        "for" => {
            let mut parts = syntax.outermost(at + 2..syntax.partner(at + 1)).filter(|&at| syntax.word(at) == ";");
            [parts.next().zip(parts.next()).map(|(first, second)| first + 1..second), None]
        }
        _ => [None, None],
    };
    operands.into_iter().flatten().filter_map(|operand| boolean(syntax, operand))
}

fn boolean(syntax: &Syntax, mut words: Range<usize>) -> Option<Candidate> {
    while syntax.word(words.start) == "(" && syntax.partner(words.start) + 1 == words.end {
        words = words.start + 1..words.end - 1;
    }
    let operators: Vec<usize> = syntax.outermost(words.clone()).filter(|&at| syntax.binding(at).is_some()).collect();
    // Its parts are found from their own operators.
    let is_compound = operators.iter().any(|&at| {
        matches!(syntax.binding(at), Some(Binding::Choice | Binding::Logic)) || negated(syntax.word(at)).is_some()
    });
    let first = syntax.word(words.start);
    if words.is_empty() || is_compound || operators.is_empty() && matches!(first, "!" | "true" | "false") {
        return None;
    }
    let (text, done_at) = (&syntax.source.text[syntax.span(&words)], words.end);
    let replacement = match (syntax.before(words.start), &operators[..]) {
        ("!", []) => {
            words.start -= 1;
            text.to_owned()
        }
        (_, []) => format!("!{text}"),
        _ => format!("!({text})"),
    };
    Some(Candidate { words, replacement: Some(replacement), done_at })
}

fn arithmetic(syntax: &Syntax, at: usize, from: &str, to: &str) -> Option<Candidate> {
    let word = syntax.word(at);
    // `~x` is compiled as `x ^ -1`.
    if word == "~" && from == "^" {
        return Some(Candidate { replacement: None, ..swap(syntax, at, "") });
    }
    let joins_text = || {
        let start = if word == "+" { syntax.operand_start(at, Binding::Shift) } else { at };
        let end = syntax.operand_end(at, if word == "+" { Binding::Sum } else { Binding::Separator });
        syntax.outermost(start..end).any(|at| syntax.word(at).starts_with('"') && syntax.word(at + 1) != ".")
    };
    match word.strip_prefix(from)? {
        "" | "=" if from == "+" && joins_text() => None,
        "" => syntax.binding(at).map(|_| swap_binary(syntax, at, to)),
        "=" => Some(swap(syntax, at, format!("{to}="))),
        "+" | "-" if matches!(word, "++" | "--") => {
            let candidate = swap(syntax, at, to.repeat(2));
            Some(Candidate { replacement: candidate.replacement.filter(|_| matches!(to, "+" | "-")), ..candidate })
        }
        _ => None,
    }
}

/// Only a local variable has an instruction of its own for this.
fn increment(syntax: &Syntax, at: usize, is_reversed: bool) -> Option<Candidate> {
    let pairs = [("++", "--"), ("--", "++"), ("+=", "-="), ("-=", "+=")];
    let reversed = pairs.iter().find(|pair| pair.0 == syntax.word(at))?.1;
    let variable = if syntax.follows_operand(at) { at - 1 } else { at + 1 };
    let is_member = syntax.word(variable) == "]"
        || syntax.before(variable) == "."
        || matches!(syntax.word(variable + 1), "." | "[");
    let candidate = swap(syntax, at, reversed);
    (!is_member).then(|| Candidate { replacement: candidate.replacement.filter(|_| is_reversed), ..candidate })
}

fn minus(syntax: &Syntax, at: usize) -> Option<Candidate> {
    (syntax.word(at) == "-" && syntax.binding(at).is_none() && syntax.kind(at + 1) != Kind::Number)
        .then(|| swap(syntax, at, ""))
}

fn call(syntax: &Syntax, at: usize, name: &str, is_dropped: bool) -> Option<Candidate> {
    let before = syntax.before(at);
    let is_declared = matches!(before, "void" | "fun") || is_primitive(before);
    if syntax.word(at) != name || syntax.word(at + 1) != "(" || is_declared {
        return None;
    }
    let (start, end) = (syntax.operand_start(at, Binding::Unary), syntax.partner(at + 1) + 1);
    let is_whole = is_dropped && syntax.words[start].line == syntax.words[end - 1].line && !syntax.is_kotlin();
    // A lambda needs some body.
    let nothing = if syntax.before(start) == "->" { "{}" } else { "" };
    Some(Candidate {
        words: if is_whole { start..end } else { at..at + 1 },
        replacement: is_whole.then(|| nothing.to_owned()),
        done_at: end,
    })
}

fn returned(syntax: &Syntax, at: usize, value: &str) -> Option<Candidate> {
    let gives_value = syntax.word(at) == "return" && syntax.kind(at + 1) != Kind::Annotation
        || syntax.starts_lambda(at) && syntax.word(at + 1) != "{";
    gives_value.then(|| {
        // Kotlin's `if` is an expression.
        let mut end = syntax.operand_end(at, Binding::Separator);
        while syntax.is_kotlin() && syntax.word(end) == "else" && syntax.word(at + 1) == "if" {
            end = syntax.operand_end(end, Binding::Separator);
        }
        Candidate { words: at + 1..end, replacement: Some(value.to_owned()), done_at: end }
    })
}
