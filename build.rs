//! Embeds the rule files with an index of their sections, so that start-up reads none of them.

use std::error::Error;
use std::fmt::Write;
use std::path::Path;
use std::{env, fs};

#[path = "src/catalog/sections.rs"]
mod sections;

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed={}", sections::FOLDER);
    let files = sections::read_folder(Path::new(sections::FOLDER))?;
    let mut code = String::from("&[\n");
    for section in sections::index(&files)? {
        writeln!(code, "{section:?},")?;
    }
    fs::write(Path::new(&env::var("OUT_DIR")?).join("sections.rs"), code + "]")?;
    Ok(())
}
