//! Turns Surefire's and Gradle's patterns for tests into those of a [`TestFilter`].

use regex::escape;

use crate::project::TestFilter;

const ANY_METHOD: &str = "#.*";

/// Ant's pattern for a path.
fn ant(pattern: &str) -> String {
    let pattern = pattern.replace('\\', "/");
    let pattern = if pattern.ends_with('/') { pattern + "**" } else { pattern };
    let wildcards = [(r"\*\*/", "(?:.*/)?"), (r"/\*\*", "/.+"), (r"\*", "[^/#]*"), (r"\?", "[^/#]")];
    wildcards.iter().fold(escape(&pattern), |pattern, (wildcard, regex)| pattern.replace(wildcard, regex))
}

fn surefire_class(pattern: &str) -> String {
    let path = match pattern.strip_suffix(".java").or(pattern.strip_suffix(".class")) {
        _ if pattern.is_empty() => "*".to_owned(),
        Some(name) => name.replace('.', "/") + ".class",
        None if pattern.contains('/') => pattern.to_owned(),
        None => {
            pattern.strip_suffix(".*").map_or_else(|| pattern.replace('.', "/"), |name| name.replace('.', "/") + ".*")
        }
    };
    format!(r"(?:.*/)?{}(?:\.class)?", ant(&path))
}

/// Each is `Class#one+other`, or `%regex[class#method]`, with either half optional, after `!` if it excludes.
pub fn add_surefire(filter: &mut TestFilter, includes: &[String], excludes: &[String]) {
    let all = includes.iter().map(|list| (list, false)).chain(excludes.iter().map(|list| (list, true)));
    let patterns = all.flat_map(|(list, excludes)| list.split(',').map(move |pattern| (pattern.trim(), excludes)));
    let mut names_methods = false;
    for (pattern, excludes) in patterns.filter(|(pattern, _)| !pattern.is_empty()) {
        let (pattern, excludes) = pattern.strip_prefix('!').map_or((pattern, excludes), |rest| (rest, true));
        let regex = pattern.strip_prefix("%regex[").and_then(|rest| rest.strip_suffix(']'));
        let pattern = regex.unwrap_or(pattern);
        let (class, methods) = pattern.split_once('#').unwrap_or((pattern, ""));
        let (class, methods) = match (regex, class.trim(), methods.trim()) {
            (Some(_), "", methods) => (".*".to_owned(), methods.to_owned()),
            // Its anchors would now stand in the middle.
            (Some(_), class, methods) => {
                (format!("(?:{})", class.strip_suffix('$').unwrap_or(class)), methods.to_owned())
            }
            (None, class, methods) => {
                (surefire_class(class), methods.split('+').map(ant).collect::<Vec<_>>().join("|"))
            }
        };
        names_methods |= !methods.is_empty();
        let whole = if methods.is_empty() { format!("{class}{ANY_METHOD}") } else { format!("{class}#(?:{methods})") };
        match (excludes, methods.is_empty()) {
            (true, true) => filter.exclude_classes.push(whole),
            (true, false) => filter.exclude_methods.push(whole),
            (false, _) => {
                filter.include_classes.push(format!("{class}{ANY_METHOD}"));
                // The classes nested in one that runs whole run with it.
                filter.include_methods.push(if methods.is_empty() { format!(r"{whole}|.*\$.*") } else { whole });
            }
        }
    }
    if !names_methods {
        filter.include_methods.clear();
    }
}

/// A test task's `include` and `exclude`, which go by class files.
pub fn gradle_files(patterns: &[String]) -> Vec<String> {
    // Excluding a folder excludes all below it.
    patterns.iter().map(|pattern| format!("{}(?:/.+)?{ANY_METHOD}", ant(pattern))).collect()
}

/// A test task's `filter`: a dotted name of a class or a method, which may leave out the package.
pub fn gradle_tests(patterns: &[String]) -> Vec<String> {
    let convert = |pattern: &String| {
        let package = if pattern.starts_with(char::is_uppercase) { "(?:.*/)?" } else { "" };
        let name = escape(pattern).replace(r"\.", r"(?:/|\.class#)").replace(r"\*", ".*");
        format!(r"{package}{name}(?:(?:\$[^/]*)?\.class{ANY_METHOD})?")
    };
    patterns.iter().map(convert).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn matches(patterns: &[String], name: &str) -> bool {
        patterns
            .iter()
            .any(|pattern| fancy_regex::Regex::new(&format!("^(?:{pattern})$")).unwrap().is_match(name).unwrap())
    }

    #[test]
    fn surefire_chooses_classes_by_file_name_or_regex() {
        let cases = [
            ("**/*Test.java", "a/b/FooTest", true),
            ("**/*Test.java", "FooTest", true),
            ("**/Test*.java", "a/Testing/Foo", false),
            ("FooTest", "a/FooTest", true),
            ("FooTest", "a/BigFooTest", false),
            ("a.b.Foo*", "a/b/FooTest", true),
            ("**/slow/**", "a/slow/deep/Foo", true),
            ("a/*Test.*", "a/FooTest", true),
            ("*Test, !Foo*", "a/FooTest", false),
            ("!Foo*", "a/Bar", true),
            ("FooTest#one", "a/FooTest", true),
            ("!FooTest#one", "a/FooTest", true),
            ("%regex[.*(?<!Slow)Test.*]", "a/SlowTest", false),
            ("%regex[^a/.*Test.class$]", "a/QuickTest", true),
        ];
        for (pattern, class, expected) in cases {
            let mut filter = TestFilter::default();
            add_surefire(&mut filter, &[pattern.into()], &[]);
            assert_eq!(filter.class_test().unwrap()(class), expected, "{pattern} on {class}");
        }
    }

    #[test]
    fn gradle_chooses_tests_by_class_method_or_simple_name() {
        let cases = [
            ("a.FooTest", true),
            ("FooTest", true),
            ("ooTest", false),
            ("*Test", true),
            ("a.*", true),
            ("a", false),
            ("FooTest.adds", true),
            ("a.FooTest.add", false),
            ("*dds", true),
            ("*.FooTest.a*", true),
        ];
        for (pattern, expected) in cases {
            assert_eq!(matches(&gradle_tests(&[pattern.into()]), "a/FooTest.class#adds"), expected, "{pattern}");
        }
    }
}
