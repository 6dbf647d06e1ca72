//! The difference between a commit and the working tree.

use std::collections::BTreeMap;

use foldhash::HashSet;
use git2::{AttrCheckFlags, Delta, DiffFile, DiffOptions, FileMode, ObjectType, Oid};

use super::diff::Contents;
use super::{Diff, Error, Repository, Result};
use crate::change::{Change, Status};
use crate::tree::{Mode, TreeEntry};

/// Whether files that git neither tracks nor ignores count.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Untracked {
    Included,
    Excluded,
}

impl Repository {
    /// The files as `git add` would stage them.
    pub(super) fn working_tree_entries(&self, untracked: Untracked) -> Result<Vec<TreeEntry>> {
        let checkout = self
            .checkout
            .as_ref()
            .ok_or_else(|| Error::Unavailable("there is no working tree".to_owned()))?;
        let staged = checkout.index_entries()?.into_iter();
        let mut entries: BTreeMap<_, _> = staged.map(|entry| (entry.path.clone(), entry)).collect();
        let mut options = DiffOptions::new();
        let with_untracked = untracked == Untracked::Included;
        options
            .include_untracked(with_untracked)
            .recurse_untracked_dirs(with_untracked)
            .include_typechange(true);
        for delta in checkout
            .0
            .diff_index_to_workdir(None, Some(&mut options))?
            .deltas()
        {
            let file = delta.new_file();
            let (Some(path), Some(name), Some(root)) =
                (file.path(), file.path_bytes(), checkout.root())
            else {
                continue;
            };
            if delta.status() == Delta::Deleted {
                entries.remove(name);
            } else if let Some(mode) = Mode::from_bits(file.mode().into()) {
                let id = Oid::hash_file_ext(ObjectType::Blob, root.join(path), self.store.format)
                    .unwrap_or(file.id());
                entries.insert(
                    name.into(),
                    TreeEntry {
                        path: name.into(),
                        mode,
                        id,
                    },
                );
            }
        }
        Ok(entries.into_values().collect())
    }

    /// What `git diff <base>` lists, with or without untracked files.
    pub fn diff_with_working_tree(&self, base: Oid, untracked: Untracked) -> Result<Diff> {
        let with_untracked = untracked == Untracked::Included;
        let checkout = self
            .checkout
            .as_ref()
            .and_then(|checkout| Some((&checkout.0, checkout.root()?)));
        let (git, root) =
            checkout.ok_or_else(|| Error::Unavailable("there is no working tree".to_owned()))?;
        let mut options = DiffOptions::new();
        options
            .include_untracked(with_untracked)
            .recurse_untracked_dirs(with_untracked);
        options.include_typechange(true).update_index(false);
        let tree = git.find_tree(self.store.commit(base)?.tree)?;
        let found = git.diff_tree_to_workdir_with_index(Some(&tree), Some(&mut options))?;
        let index = git.index()?;

        let blob = |file: &DiffFile| {
            matches!(file.mode(), FileMode::Blob | FileMode::BlobExecutable).then(|| file.id())
        };
        let old_sizes: HashSet<u64> = found
            .deltas()
            .filter_map(|delta| self.store.size(blob(&delta.old_file())?).ok())
            .collect();
        let mut diff = Diff::default();
        for delta in found.deltas() {
            let (old, new) = (delta.old_file(), delta.new_file());
            let (Some(path), Some(name)) = (new.path(), new.path_bytes()) else {
                continue;
            };
            let status = match delta.status() {
                Delta::Added | Delta::Untracked => Status::Added,
                Delta::Deleted => Status::Deleted,
                _ => Status::Modified,
            };
            let mut contents = Contents {
                old: blob(&old),
                new: blob(&new),
                size_on_disk: None,
            };
            if contents.new.is_some_and(|id| !self.store.has(id)) {
                let size = root
                    .join(path)
                    .metadata()
                    .map_or(0, |metadata| metadata.len());
                let filter = git.get_attr_bytes(path, "filter", AttrCheckFlags::default())?;
                // An LFS file will be committed as a small pointer.
                contents.size_on_disk = Some(if filter == Some(b"lfs") { 0 } else { size });
                // Only a file as long as one that went away can have been moved.
                if old_sizes.contains(&size) {
                    contents.new =
                        Oid::hash_file_ext(ObjectType::Blob, root.join(path), self.store.format)
                            .ok();
                }
            }
            // libgit2 takes a file that a sparse checkout leaves out for a deleted one.
            let is_left_out = |entry: &git2::IndexEntry| {
                entry.flags_extended & git2::IndexEntryExtendedFlag::SKIP_WORKTREE.bits() != 0
            };
            let status = match index
                .get_path(path, 0)
                .filter(|entry| status == Status::Deleted && is_left_out(entry))
            {
                Some(entry) if entry.id == old.id() => continue,
                Some(_) => Status::Modified,
                None => status,
            };
            // A repository nested in this one is listed as a directory.
            let is_submodule =
                [old.mode(), new.mode()].contains(&FileMode::Commit) || name.ends_with(b"/");
            diff.changes.push(Change {
                path: name.strip_suffix(b"/").unwrap_or(name).into(),
                status,
                is_submodule,
            });
            diff.contents.push(contents);
        }
        Ok(diff)
    }
}
