//! Finds the installed libraries, and generates the raw declarations from their headers.

use std::{env, error::Error, path::PathBuf};

fn main() -> Result<(), Box<dyn Error>> {
    let mut headers = String::from("#include <pautoml/pautoml.h>\n#include <pautoml/support.h>\n");
    let mut package = "pautoml";
    if cfg!(feature = "learners") {
        headers += "#include <pautoml/candidates.h>\n";
        package = "pautoml_learners";
    }
    let library = pkg_config::Config::new().range_version("0.1".."1").probe(package)?;
    let includes = library.include_paths.iter();
    bindgen::builder()
        .header_contents("all.h", &headers)
        .clang_args(includes.map(|path| format!("-I{}", path.display())))
        .allowlist_item("(pautoml|PAUTOML)_.*")
        .prepend_enum_name(false)
        .generate_comments(false)
        .formatter(bindgen::Formatter::None)
        .parse_callbacks(Box::new(bindgen::CargoCallbacks::new()))
        .generate()?
        .write_to_file(PathBuf::from(env::var("OUT_DIR")?).join("sys.rs"))?;
    Ok(())
}
