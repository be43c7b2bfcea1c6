//! Windows. It has no socket pairs, so a worker calls back on loopback, and a job object stands for its group.

use std::fs::Metadata;
use std::hash::{BuildHasher, RandomState};
use std::io::{self, ErrorKind, Read, Write};
use std::net::{Ipv4Addr, TcpListener, TcpStream};
use std::os::windows::io::AsRawHandle;
use std::os::windows::process::CommandExt;
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::time::Duration;
use std::{env, fs, ptr, thread};

use windows_sys::Win32::Foundation::FILETIME;
use windows_sys::Win32::System::JobObjects::*;
use windows_sys::Win32::System::ProcessStatus::{GetProcessMemoryInfo, PROCESS_MEMORY_COUNTERS};
use windows_sys::Win32::System::SystemInformation::{GlobalMemoryStatusEx, MEMORYSTATUSEX};
use windows_sys::Win32::System::Threading::*;

pub const JVM_FOLDERS: &[&str] = &["bin", "jre/bin", "Library/lib/jvm/bin"];
pub const TEMPORARY_VARIABLES: &[&str] = &["TEMP", "TMP"];
pub const FILE_SYSTEM_CALLS: &str = "sun/nio/fs/WindowsNativeDispatcher";

/// The port to call, the coordinator's process id, and the word that a worker must say first.
const CALL_BACK: &str = "MUTABYTE_CALL_BACK";

pub type Channel = TcpStream;

pub fn spawn_worker(mut command: Command) -> io::Result<(Child, Channel)> {
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?;
    listener.set_nonblocking(true)?;
    let word = RandomState::new().hash_one(0);
    command.env(CALL_BACK, format!("{} {} {word}", listener.local_addr()?.port(), std::process::id()));
    // Its own group keeps Ctrl-C from it.
    let mut child = command.stdin(Stdio::null()).creation_flags(CREATE_NEW_PROCESS_GROUP).spawn()?;
    while child.try_wait()?.is_none() {
        match listener.accept() {
            Ok((mut channel, _)) => {
                channel.set_nonblocking(false)?;
                channel.set_nodelay(true)?;
                channel.set_read_timeout(Some(Duration::from_secs(5)))?;
                let mut said = [0; 8];
                if channel.read_exact(&mut said).is_ok() && said == word.to_be_bytes() {
                    return Ok((child, channel));
                }
            }
            Err(error) if error.kind() == ErrorKind::WouldBlock => thread::sleep(Duration::from_millis(1)),
            Err(error) => return Err(error),
        }
    }
    Err(ErrorKind::ConnectionAborted.into())
}

/// Its job closes with it, and ends whatever its tests have started.
pub fn kill_worker(worker: &mut Child) {
    let _ = worker.kill();
}

fn call_back() -> io::Result<[u64; 3]> {
    let numbers: Vec<u64> =
        env::var(CALL_BACK).unwrap_or_default().split(' ').filter_map(|word| word.parse().ok()).collect();
    numbers.try_into().map_err(|_| ErrorKind::InvalidInput.into())
}

pub fn take_channel() -> io::Result<Channel> {
    let mut limits = JOBOBJECT_EXTENDED_LIMIT_INFORMATION::default();
    limits.BasicLimitInformation.LimitFlags = JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE;
    // SAFETY: the limits outlive the call, and the job's handle stays open until this process ends.
    unsafe {
        let job = CreateJobObjectW(ptr::null(), ptr::null());
        SetInformationJobObject(
            job,
            JobObjectExtendedLimitInformation,
            (&raw const limits).cast(),
            size_of_val(&limits) as u32,
        );
        AssignProcessToJobObject(job, GetCurrentProcess());
    }
    let [port, _, word] = call_back()?;
    let mut channel = TcpStream::connect((Ipv4Addr::LOCALHOST, port as u16))?;
    channel.set_nodelay(true)?;
    channel.write_all(&word.to_be_bytes())?;
    Ok(channel)
}

pub fn wait_for_hang_up(_: &Channel) {
    if let Ok([_, coordinator, _]) = call_back() {
        // SAFETY: waiting on the null handle of a process that is gone returns at once.
        unsafe { WaitForSingleObject(OpenProcess(PROCESS_SYNCHRONIZE, 0, coordinator as u32), INFINITE) };
    }
}

pub fn kill_own_group() {
    // SAFETY: the handle is this process's own.
    unsafe { TerminateProcess(GetCurrentProcess(), 1) };
}

pub fn mode(metadata: &Metadata) -> u32 {
    metadata.permissions().readonly().into()
}

pub fn set_mode(path: &Path, mode: u32) -> io::Result<()> {
    let mut permissions = path.metadata()?.permissions();
    permissions.set_readonly(mode != 0);
    fs::set_permissions(path, permissions)
}

pub fn symlink(target: &Path, link: &Path) -> io::Result<()> {
    use std::os::windows::fs::{symlink_dir, symlink_file};
    if link.with_file_name("").join(target).is_dir() { symlink_dir(target, link) } else { symlink_file(target, link) }
}

pub fn load_jvm_library(path: &Path) -> Result<libloading::Library, libloading::Error> {
    let folder = path.ancestors().nth(2).unwrap_or(path);
    // SAFETY: the name ends in a zero, and running this library's code is what the user asked for.
    unsafe {
        // The C runtime that it needs lies beside `java.exe`.
        let name: Vec<u16> = std::os::windows::ffi::OsStrExt::encode_wide(folder.as_os_str()).chain([0]).collect();
        windows_sys::Win32::System::LibraryLoader::SetDllDirectoryW(name.as_ptr());
        libloading::Library::new(path)
    }
}

pub fn process_cpu_nanos() -> i64 {
    let [mut created, mut ended, mut kernel, mut user] = [FILETIME::default(); 4];
    // SAFETY: all four are valid for the writes.
    unsafe { GetProcessTimes(GetCurrentProcess(), &raw mut created, &raw mut ended, &raw mut kernel, &raw mut user) };
    [kernel, user].iter().map(|time| (i64::from(time.dwHighDateTime) << 32 | i64::from(time.dwLowDateTime)) * 100).sum()
}

pub fn total_memory() -> u64 {
    let mut status = MEMORYSTATUSEX { dwLength: size_of::<MEMORYSTATUSEX>() as u32, ..MEMORYSTATUSEX::default() };
    // SAFETY: `status` is valid for the write, and says how long it is.
    unsafe { GlobalMemoryStatusEx(&raw mut status) };
    status.ullTotalPhys
}

pub fn resident_memory(process: &Child) -> Option<u64> {
    let mut counters = PROCESS_MEMORY_COUNTERS::default();
    // SAFETY: the handle is open, and `counters` is as long as is said.
    let done =
        unsafe { GetProcessMemoryInfo(process.as_raw_handle(), &raw mut counters, size_of_val(&counters) as u32) };
    (done != 0).then_some(counters.WorkingSetSize as u64)
}

pub fn script_name(stem: &str) -> Vec<String> {
    vec![format!("{stem}.cmd"), format!("{stem}.bat")]
}

pub fn script_command(script: &Path) -> Command {
    Command::new(script)
}
