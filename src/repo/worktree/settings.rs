//! What git's config and the files beside it say about reading a working tree.

use std::{
    env, fs,
    path::{Path, PathBuf},
};

use bstr::BString;
use foldhash::HashSet;
use git2::{Config, ErrorCode};
use gix_ignore::glob::pattern::Case;

use super::{attributes, ignore, no_working_tree, submodule, unreadable};
use crate::repo::{Checkout, Result};

pub struct Settings {
    pub root: PathBuf,
    /// `core.fileMode`
    pub has_executable_bit: bool,
    /// `core.symlinks`
    pub has_symlinks: bool,
    /// `core.ignoreCase`
    pub case: Case,
    /// `core.precomposeUnicode`
    pub precomposes_names: bool,
    /// `core.autocrlf`
    pub converts_line_ends: bool,
    /// In a sparse checkout, a file that is left out counts again once it is on disk.
    pub sees_left_out_files: bool,
    /// `core.excludesFile`, then `info/exclude`.
    pub excludes: ignore::Rules,
    /// `core.attributesFile`, which every `.gitattributes` overrides.
    pub user_attributes: attributes::Rules,
    /// `info/attributes`, which overrides every `.gitattributes`.
    pub local_attributes: attributes::Rules,
    pub submodules_with_ignored_edits: HashSet<BString>,
}

impl Settings {
    pub fn read(checkout: &Checkout) -> Result<Self> {
        let root = checkout.root().ok_or_else(no_working_tree)?;
        let config = checkout.git.config()?.snapshot()?;
        let flag = |name: &str, default: bool| match config.get_bool(name) {
            Err(error) if error.code() == ErrorCode::NotFound => Ok(default),
            other => other,
        };
        let info = checkout.git.commondir().join("info");
        let excludes = [
            user_file(&config, "core.excludesFile", "ignore", root)?,
            read_if_present(&info.join("exclude"))?,
        ];
        let user_attributes = user_file(&config, "core.attributesFile", "attributes", root)?;
        let autocrlf = config.get_str("core.autocrlf").unwrap_or_default();
        Ok(Self {
            root: root.to_owned(),
            has_executable_bit: cfg!(unix) && flag("core.fileMode", true)?,
            has_symlinks: flag("core.symlinks", true)?,
            case: if flag("core.ignoreCase", false)? {
                Case::Fold
            } else {
                Case::Sensitive
            },
            precomposes_names: flag("core.precomposeUnicode", false)?,
            converts_line_ends: autocrlf.eq_ignore_ascii_case("input")
                || flag("core.autocrlf", false)?,
            sees_left_out_files: flag("core.sparseCheckout", false)?
                && !flag("sparse.expectFilesOutsideOfPatterns", false)?,
            excludes: ignore::Rules::parse(&excludes),
            user_attributes: attributes::Rules::parse(&user_attributes),
            local_attributes: attributes::Rules::parse(&read_if_present(&info.join("attributes"))?),
            submodules_with_ignored_edits: submodule::with_ignored_edits(root, &config),
        })
    }
}

/// The file that the setting names, or else the one in the user's own git directory.
fn user_file(config: &Config, setting: &str, default_name: &str, root: &Path) -> Result<Vec<u8>> {
    if let Ok(path) = config.get_path(setting) {
        return read_if_present(&root.join(path));
    }
    let directory = match env::var_os("XDG_CONFIG_HOME") {
        Some(directory) if !directory.is_empty() => Some(PathBuf::from(directory)),
        _ => env::var_os("HOME").map(|home| Path::new(&home).join(".config")),
    };
    match directory {
        Some(directory) => read_if_present(&directory.join("git").join(default_name)),
        None => Ok(Vec::new()),
    }
}

fn read_if_present(path: &Path) -> Result<Vec<u8>> {
    if !path.is_file() {
        return Ok(Vec::new());
    }
    fs::read(path).map_err(|error| unreadable(path, error))
}
