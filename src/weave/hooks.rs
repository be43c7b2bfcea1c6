//! Makes the JDK's few entry points for files, ports and the environment report to the agent.

use anyhow::Result;

use super::Emitter;
use crate::classfile::op::{ALOAD, ARETURN, DUP, ILOAD};
use crate::classfile::{ClassFile, Insn, Operand};
use crate::mutate::{Body, Step};

const OUTSIDE: &str = "mutabyte/agent/Outside";
const ONE: &str = "(Ljava/lang/Object;)V";
const TWO: &str = "(Ljava/lang/Object;Ljava/lang/Object;)V";
const WITH_INT: &str = "(Ljava/lang/Object;I)V";

const FILE: &str = "java/io/File";
const TEMPORARY_NAMES: &str = "java/io/File$TempDirectory";
const FILE_OUTPUT: &str = "java/io/FileOutputStream";
const RANDOM_ACCESS: &str = "java/io/RandomAccessFile";
const UNIX: &str = "sun/nio/fs/UnixNativeDispatcher";
const WINDOWS: &str = "sun/nio/fs/WindowsNativeDispatcher";
const FILE_INPUT: &str = "java/io/FileInputStream";
const ENVIRONMENT: &str = "java/lang/ProcessEnvironment";
const PROCESS_BUILDER: &str = "java/lang/ProcessBuilder";
const SERVER_SOCKET: &str = "java/net/ServerSocket";
const DATAGRAM_SOCKET: &str = "java/net/DatagramSocket";
const NET: &str = "sun/nio/ch/Net";
pub const HOOKED_CLASSES: [&str; 11] = [
    FILE,
    TEMPORARY_NAMES,
    FILE_OUTPUT,
    RANDOM_ACCESS,
    crate::os::FILE_SYSTEM_CALLS,
    SERVER_SOCKET,
    DATAGRAM_SOCKET,
    NET,
    FILE_INPUT,
    ENVIRONMENT,
    PROCESS_BUILDER,
];

/// The class, the method with the start of its descriptor, the locals to pass, and the method of
/// `Outside` that takes them. A method that some JDK lacks is simply not found there.
type Hook = (&'static str, &'static str, &'static [u16], &'static str, &'static str);

/// In place of locals: passes what the method returns.
const RESULT: &[u16] = &[];

#[rustfmt::skip]
const HOOKS: &[Hook] = &[
    (FILE, "exists()", &[0], "look", ONE),
    (FILE, "isFile()", &[0], "look", ONE),
    (FILE, "isDirectory()", &[0], "look", ONE),
    (FILE, "canRead()", &[0], "look", ONE),
    (FILE, "length()", &[0], "look", ONE),
    (FILE, "lastModified()", &[0], "read", ONE),
    (FILE, "list()", &[0], "read", ONE),
    (FILE, "normalizedList()", &[0], "read", ONE),
    (FILE_INPUT, "open(Ljava/lang/String;", &[1], "read", ONE),
    (UNIX, "stat(L", &[0], "look", ONE),
    (UNIX, "stat2(L", &[0], "look", ONE),
    (UNIX, "lstat(L", &[0], "look", ONE),
    (UNIX, "access(L", &[0], "look", ONE),
    (UNIX, "exists(L", &[0], "look", ONE),
    (UNIX, "opendir(L", &[0], "read", ONE),
    (WINDOWS, "GetFileAttributesEx(", &[0], "look", ONE),
    (ENVIRONMENT, "getenv(Ljava/lang/String;", &[0], "readVariable", ONE),
    (ENVIRONMENT, "getenv()", RESULT, "readVariables", ONE),
    (PROCESS_BUILDER, "start()", &[0], "start", ONE),
    (FILE, "delete()", &[0], "remove", ONE),
    (FILE, "deleteOnExit()", &[0], "remove", ONE),
    (FILE, "renameTo(", &[0, 1], "rename", TWO),
    (FILE, "mkdir()", &[0], "create", ONE),
    (FILE, "createNewFile()", &[0], "create", ONE),
    (FILE, "setReadOnly()", &[0], "write", ONE),
    (FILE, "setReadable(ZZ", &[0], "write", ONE),
    (FILE, "setWritable(ZZ", &[0], "write", ONE),
    (FILE, "setExecutable(ZZ", &[0], "write", ONE),
    (FILE, "setLastModified(", &[0], "write", ONE),
    (TEMPORARY_NAMES, "generateFile(", RESULT, "create", ONE),
    (FILE_OUTPUT, "open(Ljava/lang/String;Z", &[1], "write", ONE),
    (RANDOM_ACCESS, "open(Ljava/lang/String;I", &[1, 2], "openRandomAccess", WITH_INT),
    (UNIX, "open(Lsun/nio/fs/UnixPath;I", &[0, 1], "open", WITH_INT),
    (UNIX, "unlink(", &[0], "remove", ONE),
    (UNIX, "rmdir(", &[0], "remove", ONE),
    (UNIX, "rename(", &[0, 1], "rename", TWO),
    (UNIX, "mkdir(", &[0], "create", ONE),
    (UNIX, "link(", &[1], "create", ONE),
    (UNIX, "symlink(", &[1], "create", ONE),
    (UNIX, "chmod(L", &[0], "write", ONE),
    (UNIX, "openat(I[BI", &[0, 1, 2], "openAt", "(I[BI)V"),
    (UNIX, "unlinkat(I[B", &[0, 1], "removeAt", "(I[B)V"),
    (UNIX, "renameat(I[BI[B", &[0, 1, 2, 3], "renameAt", "(I[BI[B)V"),
    (WINDOWS, "CreateFile(Ljava/lang/String;IIJ", &[0, 1], "openOnWindows", WITH_INT),
    (WINDOWS, "DeleteFile(", &[0], "remove", ONE),
    (WINDOWS, "RemoveDirectory(", &[0], "remove", ONE),
    (WINDOWS, "MoveFileEx(", &[0, 1], "rename", TWO),
    (WINDOWS, "CopyFileEx(", &[1], "write", ONE),
    (WINDOWS, "CreateDirectory(", &[0], "create", ONE),
    (WINDOWS, "CreateHardLink(", &[0], "create", ONE),
    (WINDOWS, "CreateSymbolicLink(", &[0], "create", ONE),
    (SERVER_SOCKET, "bind(Ljava/net/SocketAddress;I", &[1], "bind", ONE),
    (DATAGRAM_SOCKET, "bind(Ljava/net/SocketAddress;", &[1], "bind", ONE),
    (NET, "bind(Ljava/net/ProtocolFamily;Ljava/io/FileDescriptor;Ljava/net/InetAddress;I", &[3], "bindPort", "(I)V"),
];

pub fn hook_jdk_class(bytes: &[u8]) -> Result<Vec<u8>> {
    let original = ClassFile::parse(bytes)?;
    let mut file = original.clone();
    for (index, method) in original.methods.iter().enumerate() {
        let signature = [method.name, method.descriptor].concat();
        let applies = |hook: &&Hook| hook.0.as_bytes() == original.name() && signature.starts_with(hook.1.as_bytes());
        let Some(&(_, _, locals, name, descriptor)) = HOOKS.iter().find(applies) else { continue };
        let Some(body) = Body::decode(&original, index)? else { continue };
        let mut emitter = Emitter::new(&body, &mut file.pool);
        for (&local, parameter) in locals.iter().zip(crate::classfile::descriptor::parameters(descriptor.as_bytes())) {
            emitter.editor.push(Insn::new(if parameter == b"I" { ILOAD } else { ALOAD }, Operand::Local(local)));
        }
        let call = Step::call(OUTSIDE, name, descriptor);
        if locals != RESULT {
            emitter.steps(std::slice::from_ref(&call))?;
        }
        for site in 0..body.code.insns.len() {
            emitter.editor.begin(site);
            if locals == RESULT && body.op(site) == ARETURN {
                emitter.steps(&[Step::op(DUP), call.clone()])?;
            }
            emitter.editor.keep();
        }
        let code = emitter.finish()?;
        file.set_code(index, code)?;
    }
    Ok(file.to_bytes())
}
