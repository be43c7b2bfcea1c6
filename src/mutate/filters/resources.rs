//! ecj's try-with-resources. That of javac is in `javac`.

use super::Found;
use super::javac::guarded_close;
use crate::classfile::op::*;
use crate::mutate::Body;

const SUPPRESSION: [u8; 12] =
    [ASTORE, ALOAD, IFNONNULL, ALOAD, ASTORE, GOTO, ALOAD, ALOAD, IF_ACMPEQ, ALOAD, ALOAD, INVOKEVIRTUAL];

/// The end of a handler's code that keeps the first exception, and suppresses the later ones.
fn suppression(body: &Body, handler: usize) -> Option<usize> {
    (body.matches(handler, &SUPPRESSION) && body.calls(handler + 11, "addSuppressed")).then_some(handler + 12)
}

/// Each handler closes one resource and rethrows. The same resource is closed where its range ends.
pub(super) fn ecj_statement(body: &Body, at: usize) -> Found {
    let handlers = || body.code.handlers.iter().filter(|handler| handler.catch_type == 0);
    let protects = |outer: usize| suppression(body, outer).is_some() && body.local(outer + 1) == body.local(at);
    let is_innermost = || {
        guarded_close(body, at + 1).is_some()
            && handlers().any(|outer| (outer.start..outer.end).contains(&at) && protects(outer.target))
    };
    let close = suppression(body, at).or_else(|| is_innermost().then_some(at + 1))?;
    let mut found: Vec<usize> = (at..close).collect();
    if let Some((resource, end)) = guarded_close(body, close).filter(|&(_, end)| body.matches(end, &[ALOAD, ATHROW])) {
        found.extend(close..end);
        for exit in handlers().filter(|handler| handler.target == at).map(|handler| handler.end) {
            found.extend(guarded_close(body, exit).filter(|closed| closed.0 == resource).map_or(0..0, |it| exit..it.1));
        }
    }
    Some(found)
}
