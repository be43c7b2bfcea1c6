//! What each instruction does to the operand stack, counted in words.

use super::descriptor::NUMERIC;
use super::op::*;
use super::{Code, Insn, Operand, Pool, descriptor};

/// One word whose type the instruction alone does not tell.
const WORD: &[u8] = b"?";

/// The words popped, and the descriptor of the value pushed. Not for `dup` and `swap`.
pub fn effect<'p>(insn: &Insn, pool: &'p Pool) -> (usize, &'p [u8]) {
    let op = insn.op;
    let numeric = |family: u8| NUMERIC[usize::from(op - family) % 4];
    let width = |family: u8| descriptor::words(numeric(family));
    let member = || pool.member(insn.pool_index()).descriptor;
    #[expect(clippy::match_same_arms, reason = "the arms follow the order of the opcodes")]
    match op {
        ICONST_M1..=ICONST_5 | BIPUSH | SIPUSH => (0, b"I"),
        LCONST_0 | LCONST_1 => (0, b"J"),
        FCONST_0..=FCONST_2 => (0, b"F"),
        DCONST_0 | DCONST_1 => (0, b"D"),
        LDC | LDC_W | LDC2_W => (0, constant_type(insn.pool_index(), pool)),
        ACONST_NULL | ALOAD | NEW | JSR | JSR_W => (0, WORD),
        ILOAD..=DLOAD => (0, numeric(ILOAD)),
        IALOAD..=DALOAD => (2, numeric(IALOAD)),
        AALOAD => (2, WORD),
        BALOAD..=SALOAD | FCMPL | FCMPG => (2, b"I"),
        ISTORE..=ASTORE => (width(ISTORE), b"V"),
        LASTORE | DASTORE => (4, b"V"),
        IASTORE..=SASTORE => (3, b"V"),
        IADD..=DREM => (2 * width(IADD), numeric(IADD)),
        INEG..=DNEG => (width(INEG), numeric(INEG)),
        ISHL | ISHR | IUSHR | IAND | IOR | IXOR => (2, b"I"),
        LSHL | LSHR | LUSHR => (3, b"J"),
        LAND | LOR | LXOR => (4, b"J"),
        I2L | F2L => (1, b"J"),
        I2F => (1, b"F"),
        I2D | F2D => (1, b"D"),
        L2I | D2I => (2, b"I"),
        L2F | D2F => (2, b"F"),
        L2D => (2, b"D"),
        D2L => (2, b"J"),
        F2I | I2B..=I2S | ARRAYLENGTH | INSTANCEOF => (1, b"I"),
        LCMP | DCMPL | DCMPG => (4, b"I"),
        POP | IFEQ..=IFLE | IFNULL | IFNONNULL | TABLESWITCH | LOOKUPSWITCH | ATHROW | MONITORENTER | MONITOREXIT => {
            (1, b"V")
        }
        POP2 | IF_ICMPEQ..=IF_ACMPNE => (2, b"V"),
        IRETURN..=ARETURN => (width(IRETURN), b"V"),
        GETSTATIC => (0, member()),
        GETFIELD => (1, member()),
        PUTSTATIC | PUTFIELD => (descriptor::words(member()) + usize::from(op == PUTFIELD), b"V"),
        INVOKEVIRTUAL..=INVOKEDYNAMIC => {
            let receiver = usize::from(!matches!(op, INVOKESTATIC | INVOKEDYNAMIC));
            (
                descriptor::parameters(member()).map(descriptor::words).sum::<usize>() + receiver,
                descriptor::return_type(member()),
            )
        }
        NEWARRAY | ANEWARRAY | CHECKCAST => (1, WORD),
        _ => match insn.operand {
            Operand::PoolAndCount(_, dimensions) => (dimensions.into(), WORD),
            _ => (0, b"V"),
        },
    }
}

/// For `dup` and its variants: the words copied, and the words that the copy goes under.
pub fn duplication(op: u8) -> Option<(usize, usize)> {
    (DUP..=DUP2_X2).contains(&op).then(|| (usize::from(op - DUP) / 3 + 1, usize::from(op - DUP) % 3))
}

fn constant_type<'p>(index: u16, pool: &'p Pool) -> &'p [u8] {
    use super::Constant;
    match pool.get(index) {
        Constant::Integer(_) => b"I",
        Constant::Float(_) => b"F",
        Constant::Long(_) => b"J",
        Constant::Double(_) => b"D",
        Constant::String(_) => b"Ljava/lang/String;",
        Constant::Class(_) => b"Ljava/lang/Class;",
        Constant::MethodType(_) => b"Ljava/lang/invoke/MethodType;",
        Constant::MethodHandle(..) => b"Ljava/lang/invoke/MethodHandle;",
        _ => pool.member(index).descriptor,
    }
}

/// The words on the stack before each instruction; `None` where it is unreachable.
pub fn stack_depths(code: &Code, pool: &Pool) -> Vec<Option<usize>> {
    let mut depths = vec![None; code.insns.len()];
    let mut pending: Vec<(usize, usize)> =
        code.handlers.iter().map(|handler| (handler.target, 1)).chain([(0, 0)]).collect();
    while let Some((position, before)) = pending.pop() {
        let Some(depth @ None) = depths.get_mut(position) else { continue };
        *depth = Some(before);
        let insn = &code.insns[position];
        let (popped, pushed) = effect(insn, pool);
        let copied = duplication(insn.op).map_or(0, |(copied, _)| copied);
        let after = before.saturating_sub(popped) + descriptor::words(pushed) + copied;
        pending.extend(insn.targets().map(|target| (target, after)));
        if falls_through(insn.op) {
            pending.push((position + 1, if matches!(insn.op, JSR | JSR_W) { before } else { after }));
        }
    }
    depths
}
