//! Copies each docstring in `_native.pyi` to a file, from which `doc!` gives it to the extension.
//! So a docstring is written once, and both editors and `help()` show it.

use std::path::PathBuf;
use std::{env, fs, io};

const STUB: &str = "python/daybits/_native.pyi";
const QUOTES: &str = "\"\"\"";

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-changed={STUB}");
    let folder = PathBuf::from(env::var_os("OUT_DIR").expect("cargo sets OUT_DIR"));
    let stub = fs::read_to_string(STUB)?;
    let pieces: Vec<&str> = stub.split(QUOTES).collect();
    let mut class = "";
    // Code and docstrings take turns, and a docstring belongs to the last definition before it.
    for [code, docstring] in pieces.as_chunks().0 {
        let mut owner = String::new();
        for line in code.lines() {
            if let Some(name) = name_after("class ", line) {
                class = name;
                owner = name.into();
            } else if let Some(name) = name_after("def ", line) {
                owner = name.into();
            } else if let Some(name) = name_after("    def ", line) {
                owner = format!("{class}.{name}");
            }
        }
        fs::write(folder.join(owner), without_margin(docstring, code))?;
    }
    Ok(())
}

/// The margin is that of the opening quotes, so a list keeps its own indentation.
fn without_margin(docstring: &str, code_before: &str) -> String {
    let margin = code_before.rsplit('\n').next().unwrap_or_default();
    docstring.trim().replace(&format!("\n{margin}"), "\n")
}

fn name_after<'a>(keyword: &str, line: &'a str) -> Option<&'a str> {
    line.strip_prefix(keyword)?.split(['(', ':']).next()
}
