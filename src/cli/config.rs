//! Reads `mutabyte.toml`, whose keys are the flags of `mutabyte run`.

use std::ffi::OsString;
use std::io::ErrorKind;
use std::path::Path;
use std::{env, fs};

use anyhow::Result;
use clap::Arg;
use toml::de::{DeTable, DeValue};

use super::invocation::{Flag, definition, words_of};
use crate::exit::bad_input;

const FILE: &str = "mutabyte.toml";
const MAX_BYTES: u64 = 16 << 20;

/// Its settings, as far as `command` shares those flags with `run`.
pub fn read(directory: &Path, command: &str) -> Result<Vec<Flag>> {
    let definition = definition();
    let flags_of = |name: &str| definition.find_subcommand(name).into_iter().flat_map(clap::Command::get_arguments);
    let keys: Vec<&Arg> =
        flags_of("run").filter(|arg| arg.get_long().is_some_and(|long| long != "dir") && !arg.is_hide_set()).collect();
    // Where a result lies is one setting, whether it is written or read.
    let is_shared = |key: &Arg| {
        flags_of(command).any(|own| {
            own.get_long() == key.get_long() && (own.get_help() == key.get_help() || key.get_id() == "report_dir")
        })
    };
    if !keys.iter().any(|key| is_shared(key)) {
        return Ok(vec![]);
    }
    let path = directory.join(FILE);
    let Some(text) = read_text(&path)? else { return Ok(vec![]) };
    let at = |offset: usize, message: &str| {
        let line = text.bytes().take(offset).filter(|&byte| byte == b'\n').count();
        let shown: String = text.lines().nth(line).unwrap_or_default().chars().take(120).collect();
        bad_input!("{}:{}: {message}\n{}", path.display(), line + 1, shown.replace('\t', " "))
    };
    let table = DeTable::parse(&text).map_err(|error| {
        at(error.span().unwrap_or_default().start, &format!("this is not TOML: {}.", error.message()))
    })?;

    let mut flags = Vec::new();
    for (name, value) in table.get_ref() {
        let fail = |message: String| at(name.span().start, &message);
        let name: &str = name.get_ref();
        let key = keys
            .iter()
            .find(|key| key.get_long() == Some(name))
            .ok_or_else(|| fail(unknown(name, value.get_ref(), &keys)))?;
        let Some(values) =
            values(key, value.get_ref(), directory).map_err(|wanted| fail(format!("{name} takes {wanted}.")))?
        else {
            continue;
        };
        let flag = (name.to_owned(), values);
        let alone = ["mutabyte", "run"].map(OsString::from).into_iter().chain(words_of(&flag));
        match definition.clone().try_get_matches_from(alone) {
            Err(error) if error.kind() != clap::error::ErrorKind::MissingRequiredArgument => {
                return Err(fail(complaint(&error)));
            }
            _ => flags.extend(is_shared(key).then_some(flag)),
        }
    }
    Ok(flags)
}

fn read_text(path: &Path) -> Result<Option<String>> {
    if path.metadata().is_ok_and(|file| file.len() > MAX_BYTES) {
        return Err(bad_input!(
            "{} is over the limit of {} MB. Use globs in place of long lists.",
            path.display(),
            MAX_BYTES >> 20
        ));
    }
    match fs::read_to_string(path) {
        Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => Ok(None),
        read => read
            .map(Some)
            .map_err(|error| bad_input!("cannot read {}: {error}. Save it as UTF-8 text.", path.display())),
    }
}

fn unknown(name: &str, value: &DeValue, keys: &[&Arg]) -> String {
    let plain = |name: &str| name.to_lowercase().replace(['-', '_'], "");
    let names = keys.iter().filter_map(|key| key.get_long());
    let nearest =
        names.map(|key| (strsim::jaro_winkler(&plain(key), &plain(name)), key)).max_by(|a, b| a.0.total_cmp(&b.0));
    let similar = nearest.filter(|(likeness, _)| *likeness > 0.85).map(|(_, key)| key);
    match super::pitest::flag_for(name).or(similar) {
        _ if value.is_table() => format!("there is no table {name}. Write all keys at the top of the file."),
        Some(key) => format!("there is no key {name}. Did you mean {key}?"),
        None => format!("there is no key {name}. The keys are the flags that `mutabyte run --help` lists."),
    }
}

/// `None` where it leaves the flag out. The error says what it should have been.
fn values(key: &Arg, value: &DeValue, directory: &Path) -> Result<Option<Vec<OsString>>, &'static str> {
    if !key.get_action().takes_values() {
        return value.as_bool().map(|is_on| is_on.then(Vec::new)).ok_or("true or false");
    }
    let one = |value: &DeValue| match value {
        DeValue::String(text) if value_name(key).ends_with('S') && takes_path(key) => {
            env::join_paths(env::split_paths(&**text).map(|path| directory.join(path)))
                .map_err(|_| "paths that a class path can hold")
        }
        DeValue::String(text) if takes_path(key) => Ok(directory.join(&**text).into()),
        DeValue::String(text) => Ok(text.to_string().into()),
        DeValue::Integer(number) => Ok(number.to_string().into()),
        DeValue::Float(number) => Ok(number.to_string().into()),
        _ => Err("a text or a number"),
    };
    match value.as_array() {
        None => Ok(Some(vec![one(value)?])),
        Some(_) if !matches!(key.get_action(), clap::ArgAction::Append) => Err("one value, not a list"),
        Some(list) if list.is_empty() => Ok(None),
        Some(list) => list.iter().map(|element| one(element.get_ref())).collect::<Result<_, _>>().map(Some),
    }
}

pub fn value_name(arg: &Arg) -> &str {
    arg.get_value_names().and_then(<[_]>::first).map_or("", |name| name.as_str())
}

pub fn takes_path(arg: &Arg) -> bool {
    matches!(value_name(arg), "PATHS" | "DIRS" | "DIR" | "FILE")
}

/// What clap says is wrong, without its advice on usage.
pub fn complaint(error: &clap::Error) -> String {
    let text = error.render().to_string();
    let lines =
        text.lines().map(str::trim).take_while(|line| !line.starts_with("Usage:") && !line.starts_with("For more"));
    lines.filter(|line| !line.is_empty()).collect::<Vec<_>>().join(" ").trim_start_matches("error: ").to_owned()
}
