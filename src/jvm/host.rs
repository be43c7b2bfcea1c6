//! The inside of a worker process: loads the JVM through JNI, and serves the agent's native methods.

use std::collections::HashMap;
use std::ffi::{CStr, CString, c_void};
use std::fs::File;
use std::io::{Read, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};
use std::{ptr, slice, thread};

use anyhow::{Context, Result, bail, ensure};
use jni_sys::{
    JNI_OK, JNI_VERSION_1_8, JNIEnv, JNINativeMethod, JavaVM, JavaVMInitArgs, JavaVMOption, jbyteArray, jclass, jint,
    jintArray, jlong, jobject, jstring,
};
use serde::{Deserialize, Serialize};

use super::bundle;
use super::journal::Journal;
use crate::bytes::{Put, Reader};
use crate::os;
use crate::weave::hook_jdk_class;

/// The only argument of a worker process.
pub const WORKER_ARGUMENT: &str = "--internal-worker";

/// The first message to a worker.
#[derive(Serialize, Deserialize)]
pub struct Boot {
    pub library: PathBuf,
    pub options: Vec<String>,
    pub bundle: PathBuf,
    pub scratch: PathBuf,
}

struct Host {
    channel: os::Channel,
    sending: Mutex<()>,
    scratch: PathBuf,
    /// While it is this worker's turn at the outside world.
    journal: Mutex<Option<Journal>>,
    classes: HashMap<&'static [u8], Vec<&'static [u8]>>,
}

static HOST: OnceLock<Host> = OnceLock::new();

type CreateJavaVm = unsafe extern "system" fn(*mut *mut JavaVM, *mut *mut JNIEnv, *mut JavaVMInitArgs) -> jint;

/// Calls a function of the JNI table.
macro_rules! jni {
    ($env:ident . $function:ident ( $($argument:expr),* )) => { ((**$env).v1_2.$function)($env $(, $argument)*) };
}

/// Returns only on failure: the coordinator kills a worker that it has finished with.
pub fn serve() -> Result<()> {
    let channel = os::take_channel()?;
    let boot: Boot = serde_json::from_slice(&read_message(&channel)?)?;
    let classes = bundle::decode(Box::leak(Box::new(os::map_file(&File::open(&boot.bundle)?)?)))?;
    let host = HOST.get_or_init(|| Host {
        channel,
        sending: Mutex::default(),
        scratch: boot.scratch,
        journal: Mutex::default(),
        classes,
    });
    thread::spawn(|| host.die_with_coordinator());

    let library = Box::leak(Box::new(os::load_jvm_library(&boot.library)?));
    let texts = boot.options.into_iter().map(CString::new).collect::<Result<Vec<_>, _>>()?;
    let mut options: Vec<_> = texts
        .iter()
        .map(|text| JavaVMOption { optionString: text.as_ptr().cast_mut(), extraInfo: ptr::null_mut() })
        .collect();
    let mut arguments = JavaVMInitArgs {
        version: JNI_VERSION_1_8,
        nOptions: options.len() as jint,
        options: options.as_mut_ptr(),
        ignoreUnrecognized: false,
    };
    let natives = [
        native(c"receive", c"()[B", receive as _),
        native(c"send", c"([B)V", send as _),
        native(c"wovenClass", c"(Ljava/lang/String;I)[B", woven_class as _),
        native(c"hook", c"([B)[B", hook as _),
        native(c"drain", c"([II)[B", drain as _),
        native(c"takeTurn", c"()[B", take_turn as _),
        native(c"save", c"([B)[B", save as _),
        native(c"endTurn", c"()[B", end_turn as _),
        native(c"cpuNanos", c"()J", cpu_nanos as _),
        native(c"unlock", c"(Ljava/lang/reflect/Field;)V", unlock as _),
    ];
    let (mut vm, mut env) = (ptr::null_mut(), ptr::null_mut());
    // SAFETY: these are the signatures of the JNI specification and of Host.java, each result is
    // checked before it is used, and the options outlive the call.
    unsafe {
        let create = library.get::<CreateJavaVm>(c"JNI_CreateJavaVM")?;
        ensure!(create(&raw mut vm, &raw mut env, &raw mut arguments) == JNI_OK, "the JVM refused its options");
        let host = jni!(env.FindClass(c"mutabyte/agent/Host".as_ptr()));
        ensure!(
            !host.is_null() && jni!(env.RegisterNatives(host, natives.as_ptr(), natives.len() as jint)) == JNI_OK,
            "the agent is missing"
        );
        let server = jni!(env.FindClass(c"mutabyte/agent/Server".as_ptr()));
        if !server.is_null() {
            let serve = jni!(env.GetStaticMethodID(server, c"serve".as_ptr(), c"()V".as_ptr()));
            jni!(env.CallStaticVoidMethodA(server, serve, ptr::null()));
        }
        jni!(env.ExceptionDescribe());
    }
    bail!("the agent stopped")
}

impl Host {
    fn journal(&self) -> MutexGuard<'_, Option<Journal>> {
        self.journal.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Keeps the journal locked to the end, so that the tests can change nothing more.
    fn die_with_coordinator(&self) {
        os::wait_for_hang_up(&self.channel);
        let mut journal = self.journal();
        let turn = journal.take().map_or_else(|| Journal::open(&self.scratch), Ok);
        if turn.as_ref().is_ok_and(|turn| turn.undo().is_ok()) {
            let _ = std::fs::remove_dir_all(&self.scratch);
        }
        os::kill_own_group();
    }
}

fn native(name: &'static CStr, signature: &'static CStr, function: *mut c_void) -> JNINativeMethod {
    JNINativeMethod { name: name.as_ptr().cast_mut(), signature: signature.as_ptr().cast_mut(), fnPtr: function }
}

fn read_message(mut channel: &os::Channel) -> std::io::Result<Vec<u8>> {
    let mut length = [0; 4];
    channel.read_exact(&mut length)?;
    let mut message = vec![0; u32::from_be_bytes(length) as usize];
    channel.read_exact(&mut message)?;
    Ok(message)
}

// SAFETY, for all that follows: the JVM calls these with a valid environment, and with the
// arguments that Host.java declares, none of them null.

unsafe fn to_java(env: *mut JNIEnv, bytes: &[u8]) -> jbyteArray {
    unsafe {
        let array = jni!(env.NewByteArray(bytes.len() as jint));
        if !array.is_null() {
            jni!(env.SetByteArrayRegion(array, 0, bytes.len() as jint, bytes.as_ptr().cast()));
        }
        array
    }
}

unsafe fn from_java(env: *mut JNIEnv, array: jbyteArray) -> Vec<u8> {
    unsafe {
        let mut bytes = vec![0u8; jni!(env.GetArrayLength(array)) as usize];
        jni!(env.GetByteArrayRegion(array, 0, bytes.len() as jint, bytes.as_mut_ptr().cast()));
        bytes
    }
}

unsafe extern "system" fn receive(env: *mut JNIEnv, _: jclass) -> jbyteArray {
    match read_message(&HOST.wait().channel) {
        Ok(message) => unsafe { to_java(env, &message) },
        // The coordinator is gone, and the lifeline thread is about to end this process.
        Err(_) => loop {
            thread::park();
        },
    }
}

unsafe extern "system" fn send(env: *mut JNIEnv, _: jclass, message: jbyteArray) {
    let (host, mut framed) = (HOST.wait(), Vec::new());
    framed.blob(&unsafe { from_java(env, message) });
    let _one_at_a_time = host.sending.lock();
    let _ = (&host.channel).write_all(&framed);
}

unsafe extern "system" fn woven_class(env: *mut JNIEnv, _: jclass, name: jstring, form: jint) -> jbyteArray {
    unsafe {
        let length = jni!(env.GetStringUTFLength(name)) as usize;
        let mut bytes = vec![0u8; length + 1];
        jni!(env.GetStringUTFRegion(name, 0, jni!(env.GetStringLength(name)), bytes.as_mut_ptr().cast()));
        let nearest =
            HOST.wait().classes.get(&bytes[..length]).and_then(|forms| forms.get(form as usize).or(forms.last()));
        nearest.map_or(ptr::null_mut(), |class| to_java(env, class))
    }
}

unsafe extern "system" fn hook(env: *mut JNIEnv, _: jclass, class: jbyteArray) -> jbyteArray {
    unsafe { hook_jdk_class(&from_java(env, class)).map_or(ptr::null_mut(), |hooked| to_java(env, &hooked)) }
}

unsafe extern "system" fn drain(env: *mut JNIEnv, _: jclass, array: jintArray, length: jint) -> jbyteArray {
    const STRIDE: usize = 64;
    let mut found = Vec::new();
    unsafe {
        let length = jni!(env.GetArrayLength(array)).min(length) as usize;
        let elements = jni!(env.GetPrimitiveArrayCritical(array, ptr::null_mut()));
        if elements.is_null() {
            return ptr::null_mut();
        }
        // Most counters are zero, and a whole stride of them is tested in a few instructions.
        for (stride, counts) in slice::from_raw_parts_mut(elements.cast::<u32>(), length).chunks_mut(STRIDE).enumerate()
        {
            if counts.iter().fold(0, |any, count| any | count) != 0 {
                let counted = counts.iter_mut().enumerate().filter(|(_, count)| **count != 0);
                found.extend(counted.map(|(offset, count)| ((stride * STRIDE + offset) as u32, std::mem::take(count))));
            }
        }
        jni!(env.ReleasePrimitiveArrayCritical(array, elements, 0));
    }
    let mut encoded = Vec::with_capacity(4 + 8 * found.len());
    encoded.list(&found, |out, &(counter, count)| {
        out.u32(counter);
        out.u32(count);
    });
    unsafe { to_java(env, &encoded) }
}

unsafe fn error_to_java(env: *mut JNIEnv, result: Result<()>) -> jbyteArray {
    result.map_or_else(|error| unsafe { to_java(env, format!("{error:#}").as_bytes()) }, |()| ptr::null_mut())
}

unsafe extern "system" fn take_turn(env: *mut JNIEnv, _: jclass) -> jbyteArray {
    let host = HOST.wait();
    let mut journal = host.journal();
    unsafe { error_to_java(env, Journal::open(&host.scratch).map(|turn| *journal = Some(turn))) }
}

unsafe extern "system" fn save(env: *mut JNIEnv, _: jclass, paths: jbyteArray) -> jbyteArray {
    let save = |paths: &mut Reader| {
        let (path, moved_to) = (paths.text()?, paths.text()?);
        let moved_to = (!moved_to.is_empty()).then(|| Path::new(&moved_to));
        HOST.wait().journal().as_mut().context("it is not this worker's turn")?.save(Path::new(&path), moved_to)
    };
    unsafe { error_to_java(env, save(&mut Reader::new(&from_java(env, paths)))) }
}

unsafe extern "system" fn end_turn(env: *mut JNIEnv, _: jclass) -> jbyteArray {
    let mut journal = HOST.wait().journal();
    unsafe { error_to_java(env, journal.take().map_or(Ok(()), |turn| turn.undo())) }
}

extern "system" fn cpu_nanos(_: *mut JNIEnv, _: jclass) -> jlong {
    os::process_cpu_nanos()
}

unsafe extern "system" fn unlock(env: *mut JNIEnv, _: jclass, field: jobject) {
    unsafe {
        let flag = jni!(env.GetFieldID(jni!(env.GetObjectClass(field)), c"override".as_ptr(), c"Z".as_ptr()));
        if !flag.is_null() {
            jni!(env.SetBooleanField(field, flag, true));
        }
    }
}
