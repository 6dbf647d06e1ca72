//! Finds a file through symlinks, as it would be found in a checkout.

use std::path::Path;

use super::{Contents, Error, Result, Snapshot, relative_name};
use crate::tree::{Mode, TreeEntry};

/// Linux's own limits.
const MAX_LINKS: usize = 40;
const MAX_TARGET_BYTES: u64 = 4096;

pub struct Followed {
    pub file: TreeEntry,
    /// The path that was asked for, and each that a link made of it.
    pub paths: Vec<String>,
}

impl Snapshot<'_> {
    /// None if the path leads to no regular file of this snapshot.
    pub fn follow(&self, path: &str) -> Result<Option<Followed>> {
        let mut paths = Vec::new();
        let mut path = path.to_owned();
        while paths.len() <= MAX_LINKS {
            paths.push(path.clone());
            let Some(entry) = self.first_entry_along(&path)? else {
                return Ok(None);
            };
            if entry.mode.is_regular_file() && entry.path == path {
                return Ok(Some(Followed { file: entry, paths }));
            }
            match self.through(&entry, &path)? {
                Some(next) => path = next,
                None => return Ok(None),
            }
        }
        Err(Error::Unavailable(format!(
            "the links at {} form a loop",
            paths[0]
        )))
    }

    /// What is at the path, or else what stands in the place of one of its directories.
    fn first_entry_along(&self, path: &str) -> Result<Option<TreeEntry>> {
        let directories = path.match_indices('/').map(|(slash, _)| &path[..slash]);
        for candidate in std::iter::once(path).chain(directories) {
            if let Some(entry) = self.entry(candidate)? {
                return Ok(Some(entry));
            }
        }
        Ok(None)
    }

    /// What `link` makes of a path that starts with it. None if it is no link, or leaves the repository.
    fn through(&self, link: &TreeEntry, path: &str) -> Result<Option<String>> {
        if link.mode != Mode::Symlink {
            return Ok(None);
        }
        let targets = self.read(&[link], MAX_TARGET_BYTES, |_, contents| match contents {
            Contents::Bytes(target) => String::from_utf8(target.to_vec()).ok(),
            Contents::TooLarge => None,
        })?;
        let [Some(target)] = &targets[..] else {
            return Ok(None);
        };
        let (link, rest) = path.split_at(link.path.len());
        // No name holds a NUL, so no target can leave this root and come back.
        let root = Path::new("/\0");
        Ok(relative_name(
            &root.join(link).with_file_name(format!("{target}{rest}")),
            root,
        ))
    }
}
