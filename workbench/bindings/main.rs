//! Writes the JavaScript through which the page calls the judge. This is what the command
//! `wasm-bindgen` does, without the web server and client that it would also build.

use std::error::Error;

use wasm_bindgen_cli_support::Bindgen;

fn main() -> Result<(), Box<dyn Error>> {
    let [module, folder] = <[String; 2]>::try_from(Vec::from_iter(std::env::args().skip(1)))
        .map_err(|_| "usage: workbench-bindings MODULE.wasm FOLDER")?;
    let mut bindings = Bindgen::new();
    bindings.input_path(module).web(true)?.typescript(true);
    bindings.remove_name_section(true);
    Ok(bindings.omit_default_module_path(true).generate(folder)?)
}
