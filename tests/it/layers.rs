//! Each folder of `src/` uses only those below it, and only the command line prints, exits or handles signals.

use std::collections::BTreeSet;

use regex_lite::Regex;

use crate::sandbox::repo;

/// From the bottom up. Modules in one layer may use each other only in the first.
const LAYERS: [&[&str]; 11] = [
    &["cell", "context", "error", "executable", "files", "grid", "number", "source", "text"],
    &["stats", "params"],
    &["model"],
    &["models", "external"],
    &["scenario"],
    &["runner"],
    &["results"],
    &["study"],
    &["report"],
    &["simulator"],
    &["cli"],
];

fn layer(module: &str) -> Option<usize> {
    LAYERS.iter().position(|layer| layer.contains(&module))
}

/// Each source file's path, its top-level module, and its code without comments or unit tests.
fn sources() -> Vec<(String, String, String)> {
    let files = walkdir::WalkDir::new(repo("src")).into_iter().map(|entry| entry.unwrap().into_path());
    let files = files.filter(|path| path.extension().is_some_and(|it| it == "rs") && !path.ends_with("tests.rs"));
    let sources = files.map(|path| {
        let text = std::fs::read_to_string(&path).unwrap();
        let lines = text.split("#[cfg(test)]\nmod tests {").next().unwrap().lines();
        let code: Vec<_> = lines.filter(|line| !line.trim_start().starts_with("//")).collect();
        let name = path.strip_prefix(repo("src")).unwrap();
        let module = name.iter().next().unwrap().to_str().unwrap().trim_end_matches(".rs");
        (name.display().to_string(), module.to_owned(), code.join("\n"))
    });
    sources.filter(|(_, module, _)| !["lib", "main"].contains(&&**module)).collect()
}

/// The top-level modules that some code names.
fn used_modules(code: &str) -> BTreeSet<String> {
    let (path, word) = (Regex::new(r"crate::(\w+|\{[^;]*\};)").unwrap(), Regex::new(r"(?:^|[{,])\s*(\w+)").unwrap());
    let first_words = |found: regex_lite::Captures| -> Vec<String> {
        word.captures_iter(&found[1]).map(|word| word[1].to_owned()).collect()
    };
    path.captures_iter(code).flat_map(first_words).filter(|name| layer(name).is_some()).collect()
}

#[test]
fn no_folder_imports_one_above_it() {
    assert_eq!(used_modules("use crate::{cli, lock};\ncrate::report::x()"), ["cli".into(), "report".into()].into());
    let mut faults = Vec::new();
    for (file, module, code) in sources() {
        let own = layer(&module).unwrap_or_else(|| panic!("`{module}` is in no layer"));
        let is_allowed = |used: &String| *used == module || layer(used) < Some(own.max(1));
        faults
            .extend(used_modules(&code).iter().filter(|used| !is_allowed(used)).map(|used| format!("{file}: {used}")));
    }
    assert!(faults.is_empty(), "{faults:#?}");
}

#[test]
fn only_the_command_line_prints_exits_or_handles_signals() {
    let noisy =
        Regex::new(r"print(ln)?!|dbg!|io::std(out|err)|anstream|ProgressBar|process::exit|signal_hook").unwrap();
    let mut files: Vec<_> = sources().into_iter().filter(|(.., code)| noisy.is_match(code)).collect();
    assert!(files.iter().any(|(_, module, _)| module == "cli"));
    files.retain(|(_, module, _)| module != "cli");
    assert!(files.is_empty(), "{:#?}", files.iter().map(|(file, ..)| file).collect::<Vec<_>>());
}
