//! Gives new jump targets their stack map frames, by stepping forward from the frames there are.
//!
//! No class hierarchy is needed, as long as the edit makes no real merge: the types that fall
//! through to a new target must be at least as general as those that jump to it.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use anyhow::{Context, Result, ensure};

use super::code::Table;
use super::frame::{Frame, Locals, Type};
use super::op::*;
use super::stack::{duplication, effect};
use super::{ClassFile, Code, Insn, Operand, Pool, TooLarge, access, descriptor};

/// Types held in all frames of one method. Real methods stay far below it.
const MAX_FRAME_ENTRIES: usize = 4_000_000;
const UNVERIFIABLE: &str = "its code does not match its stack map frames";

/// One entry per word: a long or a double is followed by `Top`.
#[derive(Clone)]
struct State {
    locals: Vec<Type>,
    stack: Vec<Type>,
}

pub(super) fn add_missing_frames(class: &mut ClassFile, method: usize, code: &mut Code) -> Result<()> {
    let mut needs_frame = vec![false; code.insns.len() + 1];
    code.jump_targets().for_each(|target| needs_frame[target] = true);
    code.frame_positions().for_each(|position| needs_frame[position] = false);
    if class.major < 50 || !needs_frame.contains(&true) {
        return Ok(());
    }
    let frames = match all_frames(class, method, code, &needs_frame) {
        // Version 50 may lack frames or use `jsr`; the JVM then infers the types itself.
        Err(_) if class.major == 50 => return Ok(()),
        frames => frames?,
    };
    code.tables.retain(|(_, table)| !matches!(table, Table::Frames(_)));
    code.tables.push((class.pool.add_utf8(&b"StackMapTable"[..])?, Table::Frames(frames)));
    Ok(())
}

fn all_frames(class: &mut ClassFile, method: usize, code: &Code, needs_frame: &[bool]) -> Result<Vec<Frame>> {
    let mut declared = parameter_types(class, method)?;
    let mut written = declared.clone();
    let mut state = Some(State { locals: to_words(&declared), stack: vec![] });
    let mut old_frames = code.frames().iter().peekable();
    let mut jumped_from = HashMap::new();
    let mut frames = Vec::new();
    let mut entries = 0;
    for (position, insn) in code.insns.iter().enumerate() {
        let old_frame = old_frames.next_if(|frame| frame.at == position);
        if let Some(frame) = old_frame {
            frame.locals.apply_to(&mut declared);
            state = Some(State { locals: to_words(&declared), stack: to_words(&frame.stack) });
        }
        let mut current = state.or(jumped_from.remove(&position)).context(UNVERIFIABLE)?;
        if old_frame.is_some() || needs_frame[position] {
            let (locals, stack) = (to_entries(&current.locals), to_entries(&current.stack));
            let same = locals == written && stack.len() <= 1;
            written.clone_from(&locals);
            entries += locals.len() + stack.len();
            frames.push(Frame { at: position, locals: if same { Locals::Same } else { Locals::Full(locals) }, stack });
        }
        current.step(insn, position, code, class)?;
        for target in insn.targets().filter(|&target| needs_frame[target]) {
            ensure!(target > position, UNVERIFIABLE);
            entries += current.locals.len() + current.stack.len();
            jumped_from.insert(target, current.clone());
            ensure!(entries <= MAX_FRAME_ENTRIES, TooLarge);
        }
        ensure!(entries <= MAX_FRAME_ENTRIES, TooLarge);
        state = falls_through(insn.op).then_some(current);
    }
    Ok(frames)
}

/// The locals, each with its [`descriptor::kind`], at those of the positions that have a frame with an empty
/// stack and no object under construction.
pub fn local_kinds(
    class: &ClassFile,
    method: usize,
    code: &Code,
    positions: &BTreeSet<usize>,
) -> BTreeMap<usize, Vec<(u16, u8)>> {
    const BY_KIND: [Type; 5] = [Type::Int, Type::Long, Type::Float, Type::Double, Type::Null];
    let member = &class.methods[method];
    let this = if member.name == b"<init>" { Type::UninitializedThis } else { Type::Null };
    let parameters =
        descriptor::parameters(member.descriptor).map(|field| BY_KIND[usize::from(descriptor::kind(field))]);
    let mut declared: Vec<Type> = (!member.is(access::STATIC)).then_some(this).into_iter().chain(parameters).collect();
    let mut kinds = BTreeMap::new();
    for frame in code.frames().iter().take_while(|frame| Some(&frame.at) <= positions.last()) {
        frame.locals.apply_to(&mut declared);
        let is_unfinished = |entry: &Type| matches!(entry, Type::UninitializedThis | Type::Uninitialized(_));
        if positions.contains(&frame.at) && frame.stack.is_empty() && !declared.iter().any(is_unfinished) {
            let locals = (0..=u16::MAX).zip(to_words(&declared)).filter(|(_, word)| *word != Type::Top);
            let kind = |word| BY_KIND[..4].iter().take_while(|&&known| known != word).count() as u8;
            kinds.insert(frame.at, locals.map(|(local, word)| (local, kind(word))).collect());
        }
    }
    kinds
}

fn parameter_types(class: &mut ClassFile, method: usize) -> Result<Vec<Type>> {
    let member = &class.methods[method];
    let mut types = match member.name {
        _ if member.is(access::STATIC) => vec![],
        b"<init>" if !class.super_name().is_empty() => vec![Type::UninitializedThis],
        _ => vec![Type::Object(class.this_class)],
    };
    for parameter in descriptor::parameters(member.descriptor) {
        types.push(type_of(parameter, &mut class.pool)?);
    }
    Ok(types)
}

fn type_of(field: &[u8], pool: &mut Pool) -> Result<Type> {
    Ok(match field {
        b"J" => Type::Long,
        b"D" => Type::Double,
        b"F" => Type::Float,
        [_] => Type::Int,
        _ => Type::Object(pool.add_class(descriptor::class_name(field).unwrap_or(field).to_vec())?),
    })
}

fn is_wide(entry: Type) -> bool {
    matches!(entry, Type::Long | Type::Double)
}

fn to_words(entries: &[Type]) -> Vec<Type> {
    entries.iter().flat_map(|&entry| [entry, Type::Top].into_iter().take(1 + usize::from(is_wide(entry)))).collect()
}

fn to_entries(words: &[Type]) -> Vec<Type> {
    let mut second_word = false;
    let is_first_word = |&word: &Type| {
        let first = !second_word;
        second_word = first && is_wide(word);
        first
    };
    words.iter().copied().filter(is_first_word).collect()
}

impl State {
    fn step(&mut self, insn: &Insn, position: usize, code: &Code, class: &mut ClassFile) -> Result<()> {
        ensure!(!matches!(insn.op, JSR | JSR_W | RET), UNVERIFIABLE);
        let below = |words: usize| self.stack.len().checked_sub(words).context(UNVERIFIABLE);
        if let Some((copied, skipped)) = duplication(insn.op) {
            let (under, copy) = (below(copied + skipped)?, self.stack[below(copied)?..].to_vec());
            self.stack.splice(under..under, copy);
            return Ok(());
        }
        if insn.op == SWAP {
            let lower = below(2)?;
            self.stack.swap(lower, lower + 1);
            return Ok(());
        }
        let (popped, pushed) = effect(insn, &class.pool);
        let pushed = pushed.to_vec();
        let operands = self.stack.split_off(below(popped)?);
        let pool = &mut class.pool;
        let result = match (insn.op, &insn.operand) {
            (ISTORE..=ASTORE, &Operand::Local(local)) => {
                self.store(local.into(), &operands);
                return Ok(());
            }
            (INVOKESPECIAL, &Operand::Pool(callee)) if pool.member(callee).name == b"<init>" => {
                let class = match operands[0] {
                    Type::Uninitialized(new) => code.insns.get(new).context(UNVERIFIABLE)?.pool_index(),
                    _ => class.this_class,
                };
                let copies = self.locals.iter_mut().chain(&mut self.stack).filter(|word| **word == operands[0]);
                copies.for_each(|word| *word = Type::Object(class));
                return Ok(());
            }
            _ if pushed == b"V" => return Ok(()),
            (ACONST_NULL, _) => Type::Null,
            (ALOAD, &Operand::Local(local)) => *self.locals.get(usize::from(local)).context(UNVERIFIABLE)?,
            (NEW, _) => Type::Uninitialized(position),
            (CHECKCAST | MULTIANEWARRAY, _) => Type::Object(insn.pool_index()),
            (AALOAD, _) => match operands[0] {
                Type::Object(array) => {
                    let element = pool.class_name(array).get(1..).context(UNVERIFIABLE)?.to_vec();
                    type_of(&element, pool)?
                }
                _ => Type::Null,
            },
            (NEWARRAY, &Operand::Int(kind)) => {
                type_of(&[b'[', *b"????ZCFDBSIJ".get(kind as usize).context(UNVERIFIABLE)?], pool)?
            }
            (ANEWARRAY, &Operand::Pool(element)) => {
                let array = match pool.class_name(element) {
                    element @ [b'[', ..] => [b"[", element].concat(),
                    element => [b"[L", element, b";"].concat(),
                };
                type_of(&array, pool)?
            }
            _ => type_of(&pushed, pool)?,
        };
        self.stack.extend(to_words(&[result]));
        Ok(())
    }

    fn store(&mut self, local: usize, words: &[Type]) {
        let end = local + words.len();
        if self.locals.len() < end {
            self.locals.resize(end, Type::Top);
        }
        if local > 0 && is_wide(self.locals[local - 1]) {
            self.locals[local - 1] = Type::Top;
        }
        self.locals[local..end].copy_from_slice(words);
    }
}
