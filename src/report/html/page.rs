//! One self-contained page. Its data lies in compressed packs, which the script unpacks only when a view needs them,
//! so that a large report opens at once. No text of the user's is ever written as markup.

use std::io::{BufWriter, IntoInnerError, Write};

use anyhow::Result;
use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use flate2::Compression;
use flate2::write::ZlibEncoder;
use serde::Serialize;
use serde_json::{Map, Value, json};

use crate::report::source::{Kind, Source, utf16_columns};

macro_rules! files {
    ($($name:literal),*) => { [$(($name, include_str!(concat!("web/", $name)))),*] };
}

const STYLES: [(&str, &str); 4] = files!["page.css", "widgets.css", "table.css", "source.css"];

const SCRIPTS: [(&str, &str); 11] = files![
    "density.js",
    "dom.js",
    "file.js",
    "lists.js",
    "mutant.js",
    "overview.js",
    "result.js",
    "shell.js",
    "source.js",
    "table.js",
    "widgets.js"
];

/// The page can load nothing from anywhere.
const POLICY: &str = "default-src 'none'; script-src 'unsafe-inline' data:; style-src 'unsafe-inline'; img-src data:";

pub struct Pack {
    name: String,
    base64: String,
}

impl Pack {
    pub fn of(name: impl Into<String>, data: &impl Serialize) -> Result<Self> {
        let mut out = BufWriter::new(ZlibEncoder::new(Vec::new(), Compression::new(2)));
        serde_json::to_writer(&mut out, data)?;
        let bytes = out.into_inner().map_err(IntoInnerError::into_error)?.finish()?;
        Ok(Self { name: name.into(), base64: STANDARD.encode(bytes) })
    }
}

/// `entry` is the script that draws the page.
pub fn write(out: &mut impl Write, entry: &str, packs: &[Pack]) -> Result<()> {
    let address = |script: &str| Value::from(format!("data:text/javascript;base64,{}", STANDARD.encode(script)));
    let imports: Map<_, _> =
        SCRIPTS.iter().map(|(name, script)| (format!("mutabyte/{name}"), address(script))).collect();
    let style = STYLES.map(|(_, style)| style).concat();
    write!(
        out,
        r#"<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="{POLICY}">
<title>Mutabyte</title>
<link rel="icon" href="data:,">
<style>{style}</style>
<script type="importmap">{imports}</script>
<script type="module">import "mutabyte/{entry}";</script>
<body>
<p id="waiting">This report needs JavaScript. If a CI server blocks it, download the file and open that.</p>
"#,
        imports = json!({ "imports": imports })
    )?;
    for Pack { name, base64 } in packs {
        writeln!(out, r#"<script type="text/plain" id="pack-{name}">{base64}</script>"#)?;
    }
    Ok(writeln!(out, "</body>\n</html>")?)
}

/// A source's lines, each with a start, an end and a colour for each token that has one.
#[derive(Serialize)]
pub struct Highlighted<'a> {
    lines: Vec<&'a str>,
    colours: Vec<Vec<usize>>,
}

impl<'a> Highlighted<'a> {
    pub fn of(source: &'a Source) -> Self {
        let lines: Vec<&str> = (1..=source.line_count()).filter_map(|line| source.line(line)).collect();
        let mut colours = vec![Vec::new(); lines.len()];
        // How far the current line has been counted, in bytes and in UTF-16.
        let mut counted = (0, 0, 0);
        for token in source.tokens() {
            // The numbers are those of `COLOURS` in source.js.
            let colour = match token.kind {
                Kind::Comment => 0,
                Kind::Text => 1,
                Kind::Number => 2,
                Kind::Keyword => 3,
                Kind::Annotation => 4,
                Kind::Name if source.text[token.span.clone()].starts_with(char::is_uppercase) => 5,
                Kind::Name | Kind::Symbol => continue,
            };
            for (line, bytes) in source.pieces(token.span) {
                let (done, units) = if counted.0 == line { (counted.1, counted.2) } else { (0, 0) };
                let columns = utf16_columns(&lines[line - 1][done..], &(bytes.start - done..bytes.end - done));
                colours[line - 1].extend([units + columns.start, units + columns.end, colour]);
                counted = (line, bytes.end, units + columns.end);
            }
        }
        Self { lines, colours }
    }
}
