//! Linux and macOS.

use std::fs::{File, Metadata, Permissions};
use std::io;
use std::os::fd::{AsFd, AsRawFd, OwnedFd};
use std::os::unix::fs::PermissionsExt;
pub use std::os::unix::fs::symlink;
use std::os::unix::net::UnixStream;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Child, Command};

/// Where `libjvm` lies: since Java 9, in Java 8, in a macOS bundle, and in a conda environment.
pub const JVM_FOLDERS: &[&str] =
    &["lib", "jre/lib", "jre/lib/amd64", "jre/lib/aarch64", "lib/amd64", "Contents/Home/lib", "lib/jvm/lib"];
pub const TEMPORARY_VARIABLES: &[&str] = &["TMPDIR"];
/// The JDK's class that makes the system calls of `java.nio.file`.
pub const FILE_SYSTEM_CALLS: &str = "sun/nio/fs/UnixNativeDispatcher";

/// One end of the link between the coordinator and a worker.
pub type Channel = UnixStream;

/// Starts a worker as the leader of a new process group, with its channel as standard input.
pub fn spawn_worker(mut command: Command) -> io::Result<(Child, Channel)> {
    let (ours, theirs) = UnixStream::pair()?;
    Ok((command.stdin(OwnedFd::from(theirs)).process_group(0).spawn()?, ours))
}

/// Kills a worker, and whatever its tests have started.
pub fn kill_worker(worker: &mut Child) {
    // SAFETY: the worker has not been waited for, so its id still names its own group.
    unsafe { libc::killpg(worker.id() as libc::pid_t, libc::SIGKILL) };
    // HotSpot leaves this behind when something, such as Mockito, has attached to it.
    let _ = std::fs::remove_file(format!("/tmp/.java_pid{}", worker.id()));
}

/// In a worker: takes the channel off standard input, which then reads as empty.
pub fn take_channel() -> io::Result<Channel> {
    let channel = io::stdin().as_fd().try_clone_to_owned()?;
    let empty = File::open("/dev/null")?;
    let no_core = libc::rlimit { rlim_cur: 0, rlim_max: 0 };
    // SAFETY: both descriptors are open, and the limit outlives the call.
    unsafe {
        libc::dup2(empty.as_raw_fd(), libc::STDIN_FILENO);
        libc::setrlimit(libc::RLIMIT_CORE, &raw const no_core);
    }
    Ok(channel.into())
}

/// In a worker: waits until the coordinator is gone, however it went.
pub fn wait_for_hang_up(channel: &Channel) {
    let mut watched = libc::pollfd { fd: channel.as_raw_fd(), events: libc::POLLHUP, revents: 0 };
    // SAFETY: `watched` is one valid entry.
    while unsafe { libc::poll(&raw mut watched, 1, -1) } != 1 {}
}

/// In a worker: ends it, and whatever its tests have started.
pub fn kill_own_group() {
    // SAFETY: group 0 is the caller's own.
    unsafe { libc::kill(0, libc::SIGKILL) };
}

pub fn mode(metadata: &Metadata) -> u32 {
    metadata.permissions().mode()
}

pub fn set_mode(path: &Path, mode: u32) -> io::Result<()> {
    std::fs::set_permissions(path, Permissions::from_mode(mode))
}

/// Loads a JVM's library so that the JDK's other libraries can see its symbols.
pub fn load_jvm_library(path: &Path) -> Result<libloading::Library, libloading::Error> {
    use libloading::os::unix::{Library, RTLD_GLOBAL, RTLD_NOW};
    // SAFETY: running this library's code is what the user asked for.
    unsafe { Library::open(Some(path), RTLD_NOW | RTLD_GLOBAL) }.map(Into::into)
}

pub fn process_cpu_nanos() -> i64 {
    let mut time = libc::timespec { tv_sec: 0, tv_nsec: 0 };
    // SAFETY: `time` is valid for the write.
    unsafe { libc::clock_gettime(libc::CLOCK_PROCESS_CPUTIME_ID, &raw mut time) };
    time.tv_sec * 1_000_000_000 + time.tv_nsec
}

fn pages_to_bytes(pages: u64) -> u64 {
    // SAFETY: `sysconf` has no preconditions.
    pages * unsafe { libc::sysconf(libc::_SC_PAGESIZE) } as u64
}

/// The memory of the machine, or of the container if that has less.
pub fn total_memory() -> u64 {
    // SAFETY: `sysconf` has no preconditions.
    let physical = pages_to_bytes(unsafe { libc::sysconf(libc::_SC_PHYS_PAGES) } as u64);
    let container =
        std::fs::read_to_string("/sys/fs/cgroup/memory.max").ok().and_then(|limit| limit.trim().parse().ok());
    physical.min(container.unwrap_or(u64::MAX))
}

/// `None` where the system does not tell.
pub fn resident_memory(process: &Child) -> Option<u64> {
    let sizes = std::fs::read_to_string(format!("/proc/{}/statm", process.id())).ok()?;
    sizes.split(' ').nth(1)?.parse().ok().map(pages_to_bytes)
}

/// The names that a wrapper script may have.
pub fn script_name(stem: &str) -> Vec<String> {
    vec![stem.to_owned()]
}

/// A wrapper that came out of a zip file may have lost its permission to run.
pub fn script_command(script: &Path) -> Command {
    let may_run = script.metadata().is_ok_and(|metadata| mode(&metadata) & 0o111 != 0);
    let mut command = Command::new(if may_run { script } else { Path::new("sh") });
    command.args((!may_run).then_some(script));
    command
}
