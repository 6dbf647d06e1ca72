//! The source is laid out as `docs/architecture.md` says.

use std::collections::{BTreeMap, BTreeSet};

use regex::Regex;

const LAYERS: [&[&str]; 3] = [
    &["cli", "action"],
    &["commands"],
    &["gather", "repo", "render", "http", "files"],
];

/// Each top-level module's code, without its unit tests.
fn modules() -> BTreeMap<String, String> {
    let root = concat!(env!("CARGO_MANIFEST_DIR"), "/src");
    let mut modules: BTreeMap<String, String> = BTreeMap::new();
    for entry in walkdir::WalkDir::new(root).into_iter().map(Result::unwrap) {
        if entry.file_type().is_file()
            && !["tests.rs", "schema.rs"]
                .iter()
                .any(|name| entry.file_name() == *name)
        {
            let top = entry
                .path()
                .strip_prefix(root)
                .unwrap()
                .iter()
                .next()
                .unwrap();
            let name = top.to_str().unwrap().trim_end_matches(".rs");
            *modules.entry(name.to_owned()).or_default() +=
                &std::fs::read_to_string(entry.path()).unwrap();
        }
    }
    modules
}

fn imports() -> BTreeMap<String, BTreeSet<String>> {
    let modules = modules();
    let path = Regex::new(r"\bcrate::(\w+)").unwrap();
    let mut imports = BTreeMap::new();
    for (name, code) in &modules {
        assert!(
            !code.contains("use crate::{"),
            "in {name}, give each module a `use` of its own"
        );
        let used = path.captures_iter(code).map(|found| found[1].to_owned());
        imports.insert(
            name.clone(),
            used.filter(|used| used != name && modules.contains_key(used))
                .collect(),
        );
    }
    imports
}

/// The pure core is the last.
fn layer_of(module: &str) -> usize {
    LAYERS
        .iter()
        .position(|layer| layer.contains(&module))
        .unwrap_or(LAYERS.len())
}

#[test]
fn no_module_imports_from_a_layer_above_it() {
    for (module, used) in imports() {
        for used in used {
            assert!(
                layer_of(&used) >= layer_of(&module),
                "{module} imports {used}"
            );
        }
    }
}

#[test]
fn there_is_no_import_cycle() {
    let mut rest = imports();
    while let Some(leaf) = rest
        .keys()
        .find(|module| rest[*module].iter().all(|used| !rest.contains_key(used)))
    {
        rest.remove(&leaf.clone());
    }
    assert!(rest.is_empty(), "there is a cycle among {rest:#?}");
}

#[test]
fn the_core_reads_no_file_and_no_variable() {
    let outside = Regex::new(r"\b(fs|env|process|net)::").unwrap();
    for (module, code) in modules() {
        let is_core = layer_of(&module) == LAYERS.len() && module != "main";
        assert!(
            !is_core || !outside.is_match(&code),
            "{module} reaches outside"
        );
    }
}
