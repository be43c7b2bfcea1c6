//! Real changes: from one release of a library to the next.

use std::fs::{self, File};

use super::verdicts;
use crate::support::{Fixture, files_in, tools};

#[test]
#[ignore = "downloads two releases of a real project"]
fn the_cache_of_one_release_gives_the_right_verdicts_for_the_next() {
    let libraries = [
        "org.junit.jupiter:junit-jupiter:5.13.4",
        "org.junit.platform:junit-platform-launcher:1.13.4",
        "org.junit-pioneer:junit-pioneer:1.9.1",
        "commons-io:commons-io:2.20.0",
        "org.apache.commons:commons-text:1.14.0",
        "org.mockito:mockito-core:4.11.0",
    ];
    // These compare URLs, which looks up hosts.
    let fixture = Fixture::empty(&libraries)
        .with(&["--exclude-tests=*.TypeHandlerTest,*.PatternOptionBuilderTest,*.ConverterTests"]);
    let unpack = |version: &str, classifier: &str, folder: &str| {
        let _ = fs::remove_dir_all(fixture.path(folder));
        let jar = &tools::resolve(&[&format!("commons-cli:commons-cli:{version}{classifier}")])[0];
        zip::ZipArchive::new(File::open(jar).unwrap()).unwrap().extract(fixture.path(folder)).unwrap();
    };
    let agrees = || assert_eq!(verdicts(&fixture.run(&[])), verdicts(&fixture.run(&["--no-cache"])));
    unpack("1.10.0", "", "classes");
    unpack("1.10.0", ":tests", "test-classes");
    unpack("1.11.0", "", "next/classes");
    unpack("1.11.0", ":tests", "next/test-classes");
    fixture.run(&[]);
    // A whole release changes code that runs once, and so voids all. In parts, some of it is reused.
    let files = files_in(&fixture.path("next"));
    let parts = ["OptionGroup", "Util", "DefaultParser", "/help/", ""];
    for part in parts {
        for file in files.iter().filter(|file| file.to_string_lossy().contains(part)) {
            fixture.write(file.strip_prefix(fixture.path("next")).unwrap(), fs::read(file).unwrap());
        }
        agrees();
    }
}
