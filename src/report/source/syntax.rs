//! As much grammar as it takes to find an operator's operands and the lines of its statement.

use std::ops::Range;

use super::lexer::{Kind, Language};
use super::text::Source;

/// How tightly a token binds what stands on its two sides.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub enum Binding {
    Separator,
    Assignment,
    Choice,
    Logic,
    BitOr,
    BitXor,
    BitAnd,
    Equality,
    Order,
    Shift,
    Sum,
    Product,
    Unary,
}

pub struct Word<'s> {
    pub text: &'s str,
    pub kind: Kind,
    /// Takes in any type arguments that follow.
    pub span: Range<usize>,
    pub line: usize,
    /// The position of a bracket's other half; for any other word, its own.
    pub partner: usize,
    pub in_lambda: bool,
}

/// A file's tokens, without comments and type arguments. Positions out of range read as empty words.
pub struct Syntax<'s> {
    pub source: &'s Source,
    pub words: Vec<Word<'s>>,
}

/// No real list of type arguments is longer, and a file of `<` signs must not take quadratic time.
const MAX_TYPE_TOKENS: usize = 200;

pub fn is_primitive(word: &str) -> bool {
    matches!(word, "boolean" | "byte" | "char" | "short" | "int" | "long" | "float" | "double")
}

/// How many words the type arguments take that start with the first, a `<`.
fn type_arguments(before: &str, words: &[Word]) -> Option<usize> {
    let is_type = |word: &str| word.starts_with(char::is_uppercase);
    let is_generic_call = |length: usize| is_type(words[1].text) && words.get(length).is_some_and(|w| w.text == "(");
    let may_follow = is_type(before) || matches!(before, "." | "::" | "fun" | "static" | "public" | "private");
    let mut depth = 0_usize;
    for (word, length) in words.iter().zip(1..=MAX_TYPE_TOKENS) {
        match (word.kind, word.text) {
            (_, "<") => depth += 1,
            (_, ">" | ">>" | ">>>") => depth = depth.checked_sub(word.text.len())?,
            (Kind::Name | Kind::Keyword | Kind::Annotation, _) | (_, "." | "," | "?" | "&" | "*" | "[" | "]") => {}
            _ => return None,
        }
        if depth == 0 {
            return (may_follow || is_generic_call(length)).then_some(length);
        }
    }
    None
}

impl<'s> Syntax<'s> {
    pub fn of(source: &'s Source) -> Self {
        let code = source.tokens().filter(|token| token.kind != Kind::Comment);
        let all: Vec<Word> = code
            .map(|token| Word {
                text: &source.text[token.span.clone()],
                kind: token.kind,
                line: source.line_at(token.span.start),
                span: token.span,
                partner: 0,
                in_lambda: false,
            })
            .collect();
        let (mut words, mut open): (Vec<Word>, Vec<usize>) = (Vec::with_capacity(all.len()), Vec::new());
        let mut rest = all.into_iter();
        loop {
            if let (Some(before), [Word { text: "<", .. }, ..]) = (words.last_mut(), rest.as_slice())
                && let Some(last) = type_arguments(before.text, rest.as_slice()).and_then(|length| rest.nth(length - 1))
            {
                before.span.end = last.span.end;
            }
            let Some(mut word) = rest.next() else { break };
            word.partner = words.len();
            match word.text {
                "(" | "[" | "{" => open.push(words.len()),
                ")" | "]" | "}" if let Some(opening) = open.pop() => {
                    std::mem::swap(&mut words[opening].partner, &mut word.partner);
                }
                _ => {}
            }
            words.push(word);
        }
        let mut syntax = Self { source, words };
        let mut lambda_end = 0;
        for at in 0..syntax.words.len() {
            syntax.words[at].in_lambda = at < lambda_end;
            if at >= lambda_end && syntax.starts_lambda(at) {
                lambda_end = syntax.operand_end(at, Binding::Separator);
            }
        }
        syntax
    }

    pub fn is_kotlin(&self) -> bool {
        self.source.language == Language::Kotlin
    }

    pub fn word(&self, at: usize) -> &'s str {
        self.words.get(at).map_or("", |word| word.text)
    }

    pub fn before(&self, at: usize) -> &'s str {
        self.word(at.wrapping_sub(1))
    }

    pub fn kind(&self, at: usize) -> Kind {
        self.words.get(at).map_or(Kind::Symbol, |word| word.kind)
    }

    pub fn partner(&self, at: usize) -> usize {
        self.words.get(at).map_or(at, |word| word.partner)
    }

    /// The bytes of one word or more.
    pub fn span(&self, words: &Range<usize>) -> Range<usize> {
        self.words[words.start].span.start..self.words[words.end - 1].span.end
    }

    /// The positions in a range that no bracket within it encloses.
    pub fn outermost(&self, words: Range<usize>) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(words.start), |&at| Some(self.partner(at).max(at) + 1))
            .take_while(move |&at| at < words.end)
    }

    /// The same, leftwards from a position, for as long as the enclosing brackets and block allow.
    fn leftwards(&self, from: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(from.checked_sub(1), |&at| self.partner(at).min(at).checked_sub(1))
            .take_while(|&at| !matches!(self.word(at), "(" | "[" | "{" | "}"))
    }

    /// Whether this is the arrow of a Java lambda, and not that of a `case`.
    pub fn starts_lambda(&self, at: usize) -> bool {
        let mut statement = self.leftwards(at).map(|at| self.word(at)).take_while(|&word| !matches!(word, ";" | "->"));
        self.word(at) == "->" && !self.is_kotlin() && !statement.any(|word| matches!(word, "case" | "default"))
    }

    fn closes_header(&self, at: usize) -> bool {
        self.word(at) == ")" && matches!(self.before(self.partner(at)), "if" | "while" | "for")
    }

    /// Whether an operand ends just before this position.
    pub fn follows_operand(&self, at: usize) -> bool {
        let last = (0..at).rev().find(|&at| !matches!(self.word(at), "++" | "--" | "!!")).unwrap_or(usize::MAX);
        match (self.kind(last), self.word(last)) {
            (_, ")") => !self.closes_header(last) && !is_primitive(self.before(last)),
            (Kind::Name | Kind::Number | Kind::Text, _) | (_, "]" | "this" | "null" | "true" | "false") => true,
            _ => false,
        }
    }

    /// `None` for a word that is part of an operand.
    pub fn binding(&self, at: usize) -> Option<Binding> {
        Some(match self.word(at) {
            "," | ";" | "return" | "throw" | "else" | "do" | "case" | "assert" => Binding::Separator,
            ")" if self.closes_header(at) => Binding::Separator,
            "=" | "+=" | "-=" | "*=" | "/=" | "%=" | "&=" | "|=" | "^=" | "<<=" | ">>=" | ">>>=" | "->" => {
                Binding::Assignment
            }
            "?" | ":" => Binding::Choice,
            "&&" | "||" => Binding::Logic,
            "|" => Binding::BitOr,
            "^" => Binding::BitXor,
            "&" => Binding::BitAnd,
            "==" | "!=" | "===" | "!==" => Binding::Equality,
            "<" | "<=" | ">" | ">=" | "instanceof" => Binding::Order,
            "is" if self.is_kotlin() => Binding::Order,
            "<<" | ">>" | ">>>" | "?:" | ".." | "..<" => Binding::Shift,
            "+" | "-" if self.follows_operand(at) => Binding::Sum,
            "*" | "/" | "%" => Binding::Product,
            _ => return None,
        })
    }

    /// Whether a Kotlin statement ends with the line before this word.
    fn follows_line_end(&self, at: usize) -> bool {
        self.is_kotlin()
            && at > 0
            && self.words.get(at).is_some_and(|word| word.line > self.words[at - 1].line)
            && (self.follows_operand(at) || self.before(at) == "}")
            && !matches!(self.word(at), "." | "?." | "?:" | "&&" | "||" | ")")
    }

    /// Past the operand to the right of `at`, which ends at whatever binds no tighter than `stop`.
    pub fn operand_end(&self, at: usize, stop: Binding) -> usize {
        let ends = |&at: &usize| {
            matches!(self.word(at), ")" | "]" | "}")
                || self.follows_line_end(at)
                || self.binding(at).is_some_and(|binding| binding <= stop)
        };
        self.outermost(at + 1..self.words.len()).find(ends).unwrap_or(self.words.len())
    }

    /// The first word of the operand to the left of `at`, bounded in the same way.
    pub fn operand_start(&self, at: usize, stop: Binding) -> usize {
        let belongs = |&at: &usize| !self.follows_line_end(at + 1) && self.binding(at).is_none_or(|other| other > stop);
        self.leftwards(at).take_while(belongs).last().map_or(at, |first| self.partner(first).min(first))
    }

    /// The file's words, cut at each line break that no statement crosses. A compiler may give an instruction any
    /// line of its statement, but no other.
    pub fn passages(&self) -> Vec<Range<usize>> {
        let (mut passages, mut start, mut header_end) = (Vec::new(), 0, 0);
        for at in 1..self.words.len() {
            if self.before(at) == "for" {
                header_end = self.partner(at);
            }
            let ends_statement = matches!(self.before(at), ";" | "{" | "}") || self.follows_line_end(at);
            if ends_statement && at > header_end && self.words[at].line > self.words[at - 1].line {
                passages.push(std::mem::replace(&mut start, at)..at);
            }
        }
        passages.extend((!self.words.is_empty()).then_some(start..self.words.len()));
        passages
    }
}
