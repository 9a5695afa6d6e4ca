//! Writes the JavaScript glue for a wasm file: `daybits-bindgen <input.wasm> <output folder>`.
//! It builds far faster than wasm-bindgen-cli, and `Cargo.lock` keeps its version in step.

use wasm_bindgen_cli_support::Bindgen;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let arguments: Vec<String> = std::env::args().collect();
    let [_, input, output] = &arguments[..] else {
        return Err("give a wasm file and a folder".into());
    };
    let mut bindgen = Bindgen::new();
    bindgen.input_path(input).out_name("core").web(true)?;
    Ok(bindgen.omit_default_module_path(true).typescript(true).generate(output)?)
}
