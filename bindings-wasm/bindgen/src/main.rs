//! Writes the JavaScript glue for a wasm file: `daybits-bindgen <input.wasm> <output folder>`.
//! It builds far faster than wasm-bindgen-cli, and `Cargo.lock` keeps its version in step.

use std::fs;

use walrus::{FunctionKind, Module};
use wasm_bindgen_cli_support::Bindgen;

/// Parts of the names of the standard library's functions that word a panic.
const PANICS: [&str; 5] =
    ["::panicking::", "_fail", "::panic_already", "::handle_error", "_overflow"];

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let arguments: Vec<String> = std::env::args().collect();
    let [_, input, folder] = &arguments[..] else {
        return Err("give a wasm file and a folder".into());
    };
    let mut bindgen = Bindgen::new();
    bindgen.input_path(input).out_name("core").web(true)?;
    let mut output = bindgen.omit_default_module_path(true).typescript(true).generate_output()?;
    let mut glue = output.js().to_owned();
    drop_panic_messages(output.wasm_mut());
    blank_source_paths(output.wasm_mut());
    shorten_imports(output.wasm_mut(), &mut glue);
    output.emit(folder)?;
    Ok(fs::write(format!("{folder}/core.js"), glue)?)
}

/// In wasm a panic traps, and its message is never shown. This has it trap without making one.
fn drop_panic_messages(module: &mut Module) {
    for function in module.funcs.iter_mut() {
        let name = function.name.as_deref().unwrap_or_default();
        let is_standard = name.starts_with("core") || name.starts_with("alloc");
        if let FunctionKind::Local(local) = &mut function.kind
            && is_standard
            && PANICS.iter().any(|part| name.contains(part))
        {
            let mut body = local.builder_mut().func_body();
            body.instrs_mut().clear();
            body.unreachable();
        }
    }
}

/// Only panics named them. Each runs from one of these starts to `.rs` and a zero.
fn blank_source_paths(module: &mut Module) {
    const STARTS: [&[u8]; 3] = [b"/rustc/", b"registry/src/", b"core/src/"];
    for id in Vec::from_iter(module.data.iter().map(walrus::Data::id)) {
        for text in module.data.get_mut(id).value.split_mut(|&byte| byte == 0) {
            let starts_path =
                |&at: &usize| STARTS.iter().any(|start| text[at..].starts_with(start));
            if let Some(start) =
                (0..text.len()).find(starts_path).filter(|_| text.ends_with(b".rs"))
            {
                text[start..].fill(0);
            }
        }
    }
}

/// Each name ends in a hash, which does not compress.
fn shorten_imports(module: &mut Module, glue: &mut String) {
    let generated = module.imports.iter_mut().filter(|import| import.name.starts_with("__wbg_"));
    for (number, import) in generated.enumerate() {
        let short = format!("_{number}");
        *glue = glue.replace(&format!("{}:", import.name), &format!("{short}:"));
        import.name = short;
    }
}
