//! Finds the column of a mutant. Class files know only lines, so the instructions of one kind in a passage are paired,
//! in order, with the tokens of that kind. Unless there are as many of the one as of the other, none is marked.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use super::candidates::{Candidate, Target};
use super::lexer::Language;
use super::syntax::Syntax;
use super::text::Source;
use crate::outcome::Change;

/// The text that a mutant changes.
#[derive(Clone, Debug, PartialEq)]
pub struct Mark {
    /// In a statement of several lines, it may differ from the line that the class file gives.
    pub line: usize,
    /// In bytes.
    pub columns: Range<usize>,
    /// `None` where the change has no certain spelling in the source.
    pub replacement: Option<String>,
}

/// By the words that end each half of a description. The longer come before those that they end with.
const ARITHMETIC: [(&str, &str); 11] = [
    ("addition", "+"),
    ("subtraction", "-"),
    ("multiplication", "*"),
    ("division", "/"),
    ("modulus", "%"),
    ("AND", "&"),
    ("XOR", "^"),
    ("OR", "|"),
    ("Unsigned Shift Right", ">>>"),
    ("Shift Left", "<<"),
    ("Shift Right", ">>"),
];

fn arithmetic(description: &str) -> Option<Target<'static>> {
    let symbol = |words: &str| ARITHMETIC.iter().find(|row| words.ends_with(row.0)).map(|row| row.1);
    let (from, to) = description.split_once(" with ")?;
    Some(Target::Arithmetic(symbol(from)?, symbol(to)?))
}

fn target(change: &Change) -> Option<Target<'_>> {
    let description = &change.description;
    let call = |is_dropped| Some(Target::Call { name: description.rsplit_once("::")?.1, is_dropped });
    match &*change.operator {
        "NEGATE_CONDITIONALS" => Some(Target::Negation),
        "CONDITIONALS_BOUNDARY" => Some(Target::Boundary),
        "REMOVE_CONDITIONALS_ORDER_IF" | "REMOVE_CONDITIONALS_ORDER_ELSE" => Some(Target::Jump { is_ordered: true }),
        "REMOVE_CONDITIONALS_EQUAL_IF" | "REMOVE_CONDITIONALS_EQUAL_ELSE" => Some(Target::Jump { is_ordered: false }),
        "INCREMENTS" => Some(Target::Increment { is_reversed: true }),
        "REMOVE_INCREMENTS" => Some(Target::Increment { is_reversed: false }),
        "INVERT_NEGS" => Some(Target::Minus),
        "MATH" | "TRADITIONAL_MATH" | "ARITHMETIC_REPLACEMENT" | "BITWISE_REPLACEMENT" => arithmetic(description),
        "NEGATE_COMPARISONS" | "RELATIONAL_REPLACEMENT" | "AND_OR" => {
            description.strip_prefix("replaced ")?.split_once(" with ").map(|(from, to)| Target::Condition(from, to))
        }
        "VOID_METHOD_CALLS" => call(true),
        "NON_VOID_METHOD_CALLS" => call(false),
        "TRUE_RETURNS" => Some(Target::Return("true")),
        "FALSE_RETURNS" => Some(Target::Return("false")),
        "NULL_RETURNS" | "NULLIFY_RETURNS" => Some(Target::Return("null")),
        "PRIMITIVE_RETURNS" | "EMPTY_RETURNS" => {
            Some(Target::Return(match description.split_once(" with ")?.1.split_once(" for ")?.0 {
                "Optional.empty" => "Optional.empty()",
                "Stream.empty" => "Stream.empty()",
                "Collections.emptyList" => "Collections.emptyList()",
                "Collections.emptySet" => "Collections.emptySet()",
                "Collections.emptyMap" => "Collections.emptyMap()",
                value => value,
            }))
        }
        _ => None,
    }
}

/// Give it all the mutants of a file, the filtered ones too: each is needed to count off the others.
pub fn mark_all(source: &Source, changes: &[&Change]) -> Vec<Option<Mark>> {
    let mut marks = vec![None; changes.len()];
    if source.language == Language::Other {
        return marks;
    }
    let syntax = &Syntax::of(source);
    let passages = syntax.passages();
    let mut peers: HashMap<_, Vec<usize>> = HashMap::new();
    let mut lambdas: HashMap<usize, HashSet<&str>> = HashMap::new();
    for (number, &change) in changes.iter().enumerate() {
        let line = usize::from(change.line);
        let passage = passages.partition_point(|passage| syntax.words[passage.end - 1].line < line);
        if let Some(target) = target(change)
            && passages.get(passage).is_some_and(|passage| syntax.words[passage.start].line <= line)
        {
            let method = (&change.class, &change.method, &change.descriptor);
            peers.entry((passage, method, &change.operator, target)).or_default().push(number);
            if change.method.starts_with("lambda$") {
                lambdas.entry(passage).or_default().insert(&change.method);
            }
        }
    }
    for ((passage, (_, method, _), _, target), mut numbers) in peers {
        // A method reference may be compiled as a lambda, whose return would be taken for another's.
        let is_ambiguous = matches!(target, Target::Return(_))
            && lambdas.get(&passage).is_some_and(|lambdas| lambdas.len() > 1 && lambdas.contains(method.as_str()));
        let Some(candidates) = certain_candidates(syntax, passages[passage].clone(), method, target) else { continue };
        if candidates.len() == numbers.len() && !is_ambiguous {
            numbers.sort_by_key(|&number| changes[number].indexes.first());
            for (number, candidate) in numbers.into_iter().zip(candidates) {
                marks[number] = mark(syntax, candidate);
            }
        }
    }
    marks
}

/// `None` where instructions may have no token, or come in another order than their tokens.
fn certain_candidates(syntax: &Syntax, passage: Range<usize>, method: &str, target: Target) -> Option<Vec<Candidate>> {
    let header = |at: usize| syntax.outermost(at + 2..syntax.partner(at + 1));
    let hides_code = |at: usize| match syntax.word(at) {
        "assert" | "switch" | "try" => target.can_be_implicit(),
        "for" => target.can_be_implicit() && header(at).all(|at| syntax.word(at) != ";"),
        "when" | "in" | "?." | "?:" | "!!" | "as" => syntax.is_kotlin() && target.can_be_implicit(),
        word => syntax.is_kotlin() && word.contains("${") || target.is_confused_by(word),
    };
    // Kotlin's lambdas return without a word, and cannot be told from the code around them.
    let is_kotlin_lambda = syntax.is_kotlin() && (method.contains("lambda") || method.starts_with("invoke"));
    if passage.clone().any(hides_code) || is_kotlin_lambda && matches!(target, Target::Return(_)) {
        return None;
    }
    let mut candidates = target.candidates(syntax, passage.clone());
    candidates.retain(|candidate| syntax.words[candidate.words.start].in_lambda == method.starts_with("lambda$"));

    // Compilers disagree on where a loop's condition goes, and all put its update after its body.
    let loops = passage.filter(|&at| matches!(syntax.word(at), "for" | "while"));
    let mut seams =
        loops.flat_map(|at| header(at).filter(|&at| syntax.word(at) == ";").chain([syntax.partner(at + 1)]));
    let (first, last) = (candidates.first()?.words.start, candidates.last()?.words.start);
    (!seams.any(|seam| (first..last).contains(&seam))).then_some(candidates)
}

fn mark(syntax: &Syntax, candidate: Candidate) -> Option<Mark> {
    let mut pieces = syntax.source.pieces(syntax.span(&candidate.words));
    let (line, columns) = pieces.next()?;
    Some(Mark { line, columns, replacement: candidate.replacement.filter(|_| pieces.next().is_none()) })
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    const WORDS: [&str; 36] = [
        "(", ")", "{", "}", "[", "]", "<", ">", ">>", "->", "?", ":", "&&", "!", "-", "+", "++", "=", ";", ",", ".",
        "\n", "if", "for", "return", "else", "f", "T", "é", "1", "\"", "\"\"\"", "${", "/*", "\\", "fun",
    ];

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(7), cases: 3000, ..ProptestConfig::default() })]

        /// A source may be half edited, or not the one that was compiled.
        #[test]
        fn any_text_gives_marks_inside_its_lines(
            words in prop::collection::vec(prop::sample::select(&WORDS[..]), 0..16),
            language in prop::sample::select(&[Language::Java, Language::Kotlin][..]),
        ) {
            let source = Source::decode(words.join(" ").as_bytes(), encoding_rs::UTF_8, language);
            let syntax = &Syntax::of(&source);
            let call = Target::Call { name: "f", is_dropped: true };
            let increment = Target::Increment { is_reversed: true };
            for target in [Target::Negation, Target::Arithmetic("+", "-"), increment, Target::Minus, call, Target::Return("0")] {
                let candidates = syntax.passages().into_iter().filter_map(|it| certain_candidates(syntax, it, "f", target));
                for mark in candidates.flatten().filter_map(|candidate| mark(syntax, candidate)) {
                    prop_assert!(source.line(mark.line).unwrap().get(mark.columns).is_some());
                }
            }
        }
    }
}
