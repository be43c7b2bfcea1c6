//! What a call that leaves the project can do to lasting state, as far as its name tells.

use crate::classfile::MemberRef;
use crate::classfile::op::INVOKESTATIC;
use crate::mutate::is_logger;
use crate::project::Program;

/// An owner, or with a final slash a package, and the start of a method's name.
type Methods = (&'static str, &'static str);

/// JDK state that outlives a class loader and that the agent cannot put back, beside what any
/// static `set` or `register` method changes.
const JVM_WIDE: [Methods; 10] = [
    ("java/lang/Runtime", "addShutdownHook"),
    ("java/lang/Runtime", "load"),
    ("java/lang/System", "load"),
    ("java/security/Security", "addProvider"),
    ("java/security/Security", "insertProviderAt"),
    ("java/security/Security", "removeProvider"),
    ("java/util/logging/Logger", "addHandler"),
    ("java/util/logging/Logger", "setLevel"),
    ("javax/management/MBeanServer", "registerMBean"),
    ("javax/swing/UIManager", "put"),
];
/// Their static setters change only their arguments, or what the agent puts back for each loader.
const HARMLESS_SETTERS: [&[u8]; 8] = [
    b"java/lang/System",
    b"java/lang/Thread",
    b"java/lang/reflect/Array",
    b"java/lang/reflect/AccessibleObject",
    b"java/nio/file/Files",
    b"java/util/Arrays",
    b"java/util/Locale",
    b"java/util/TimeZone",
];
const JDK_PACKAGES: [&[u8]; 7] = [b"java/", b"javax/", b"jdk/", b"sun/", b"org/w3c/", b"org/xml/", b"["];
/// JDK interfaces in front of a library that keeps state.
const SERVICE_PACKAGES: [&[u8]; 5] =
    [b"java/sql/", b"javax/sql/", b"javax/naming/", b"javax/persistence/", b"javax/cache/"];
/// Their calls for effect throw or do nothing. Kotlin starts each public function with some.
const CHECKERS: [&[u8]; 7] = [
    b"kotlin/jvm/internal/Intrinsics",
    b"kotlin/ResultKt",
    b"com/google/common/base/Preconditions",
    b"com/google/common/base/Verify",
    b"org/apache/commons/lang/Validate",
    b"org/apache/commons/lang3/Validate",
    b"org/springframework/util/Assert",
];
/// They read or write the default locale, the default time zone or a system property.
const USE_SETTINGS: [Methods; 16] = [
    ("java/lang/Boolean", "getBoolean"),
    ("java/lang/Integer", "getInteger"),
    ("java/lang/Long", "getLong"),
    ("java/lang/String", "format"),
    ("java/lang/String", "toLowerCase"),
    ("java/lang/String", "toUpperCase"),
    ("java/lang/System", "clearProperty"),
    ("java/lang/System", "getProperty"),
    ("java/lang/System", "setProperty"),
    ("java/text/", ""),
    ("java/time/", ""),
    ("java/util/Calendar", ""),
    ("java/util/GregorianCalendar", ""),
    ("java/util/Locale", ""),
    ("java/util/ResourceBundle", ""),
    ("java/util/TimeZone", ""),
];
const MAKE_FILES: [Methods; 9] = [
    ("java/io/File", "createNewFile"),
    ("java/io/File", "mkdir"),
    ("java/io/FileOutputStream", "<init>"),
    ("java/io/FileWriter", "<init>"),
    ("java/nio/file/Files", "createDirector"),
    ("java/nio/file/Files", "createFile"),
    ("java/nio/file/Files", "newBufferedWriter"),
    ("java/nio/file/Files", "newOutputStream"),
    ("java/nio/file/Files", "write"),
];
const MAKE_MOCKS: [Methods; 3] = [("io/mockk/", ""), ("org/mockito/", "mock"), ("org/mockito/", "spy")];

fn is_among(methods: &[Methods], callee: MemberRef) -> bool {
    methods.iter().any(|(owner, name)| {
        let is_owner =
            callee.owner.strip_prefix(owner.as_bytes()).is_some_and(|rest| rest.is_empty() || owner.ends_with('/'));
        is_owner && callee.name.starts_with(name.as_bytes())
    })
}

pub fn uses_settings(callee: MemberRef) -> bool {
    is_among(&USE_SETTINGS, callee)
}

pub fn makes_files(callee: MemberRef) -> bool {
    is_among(&MAKE_FILES, callee)
}

pub fn makes_mock(callee: MemberRef) -> bool {
    is_among(&MAKE_MOCKS, callee)
}

pub fn uses_system_loader(callee: MemberRef) -> bool {
    is_among(&[("java/lang/ClassLoader", "getSystem")], callee)
}

fn is_in(packages: &[&[u8]], class: &[u8]) -> bool {
    packages.iter().any(|package| class.starts_with(package))
}

pub fn changes_jvm(op: u8, callee: MemberRef) -> bool {
    let is_setter = op == INVOKESTATIC && (callee.name.starts_with(b"set") || callee.name.starts_with(b"register"));
    is_setter && is_in(&JDK_PACKAGES, callee.owner) && !HARMLESS_SETTERS.contains(&callee.owner)
        || is_among(&JVM_WIDE, callee)
}

pub fn is_library(program: &Program, class: &[u8]) -> bool {
    is_in(&SERVICE_PACKAGES, class)
        || program.find(class).is_none()
            && !is_in(&JDK_PACKAGES, class)
            && !is_logger(class)
            && !CHECKERS.contains(&class)
}
