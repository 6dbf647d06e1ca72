//! The difference between two trees. Equal subtrees are never opened, so the cost follows the change.

use std::cmp::Ordering;

use bstr::ByteSlice;
use git2::{ObjectType, OdbObject, Oid};

use super::store::Store;
use super::{Error, Result};
use crate::change::{Change, Status};
use crate::tree::{Mode, TreeEntry};

const MAX_DEPTH: usize = 1024;
/// A few nested trees can name billions of paths.
const MAX_PATHS: usize = 2_000_000;
const MAX_PATH_BYTES: usize = 256 << 20;

#[derive(Default)]
pub struct Diff {
    pub changes: Vec<Change>,
    /// For each change, what the size check needs to know.
    pub(super) contents: Vec<Contents>,
}

/// The regular file that was at a path, and the one that is there now.
pub(super) struct Contents {
    pub old: Option<Oid>,
    pub new: Option<Oid>,
    /// Set when the new contents are only in the working tree.
    pub size_on_disk: Option<u64>,
}

/// What stands at a path on one side of a comparison.
type Version = Option<(Mode, Oid)>;

pub(super) fn between(store: &Store, old: Option<Oid>, new: Oid) -> Result<Diff> {
    let mut diff = Diff::default();
    let add = |path: &[u8], old: Version, new: Version| {
        let status = match (old, new) {
            (None, _) => Status::Added,
            (_, None) => Status::Deleted,
            _ => Status::Modified,
        };
        let is_submodule = old
            .iter()
            .chain(&new)
            .any(|(mode, _)| *mode == Mode::Submodule);
        let file = |version: Version| {
            version
                .filter(|(mode, _)| mode.is_regular_file())
                .map(|(_, id)| id)
        };
        diff.changes.push(Change {
            path: path.into(),
            status,
            is_submodule,
        });
        diff.contents.push(Contents {
            old: file(old),
            new: file(new),
            size_on_disk: None,
        });
    };
    Walk::new(store, Vec::new(), add).trees(old, Some(new), 0)?;
    Ok(diff)
}

/// The files below `directory`, which is empty for the root.
pub(super) fn entries_under(store: &Store, root: Oid, directory: &str) -> Result<Vec<TreeEntry>> {
    let (tree, prefix) = match directory {
        "" => (root, String::new()),
        _ => match find(store, root, directory)? {
            Some((None, tree)) => (tree, format!("{directory}/")),
            _ => return Ok(Vec::new()),
        },
    };
    let mut entries = Vec::new();
    let add = |path: &[u8], _: Version, new: Version| {
        entries.extend(new.map(|(mode, id)| TreeEntry {
            path: path.into(),
            mode,
            id,
        }));
    };
    Walk::new(store, prefix.into_bytes(), add).trees(None, Some(tree), 0)?;
    Ok(entries)
}

pub(super) fn entry(store: &Store, root: Oid, path: &str) -> Result<Option<TreeEntry>> {
    Ok(match find(store, root, path)? {
        Some((Some(mode), id)) => Some(TreeEntry {
            path: path.into(),
            mode,
            id,
        }),
        _ => None,
    })
}

/// The mode and id at a path. A directory has no mode.
fn find(store: &Store, root: Oid, path: &str) -> Result<Option<(Option<Mode>, Oid)>> {
    let mut found = (None, root);
    for name in path.split('/') {
        let (None, id) = found else { return Ok(None) };
        let tree = read_tree(store, id)?;
        match entries(Some(&tree))?
            .iter()
            .find(|entry| entry.name == name.as_bytes())
        {
            Some(entry) => found = (entry.mode, entry.id()?),
            None => return Ok(None),
        }
    }
    Ok(Some(found))
}

struct Walk<'a, F> {
    store: &'a Store,
    path: Vec<u8>,
    /// Called with each path that differs, and its old and new version.
    report: F,
    paths: usize,
    path_bytes: usize,
}

impl<'a, F: FnMut(&[u8], Version, Version)> Walk<'a, F> {
    fn new(store: &'a Store, path: Vec<u8>, report: F) -> Self {
        Self {
            store,
            path,
            report,
            paths: 0,
            path_bytes: 0,
        }
    }

    fn trees(&mut self, old: Option<Oid>, new: Option<Oid>, depth: usize) -> Result<()> {
        if depth > MAX_DEPTH {
            return Err(Error::TooLarge(format!(
                "directories nest deeper than the limit of {MAX_DEPTH}"
            )));
        }
        let read = |id: Option<Oid>| id.map(|id| read_tree(self.store, id)).transpose();
        let (old, new) = (read(old)?, read(new)?);
        let (old, new) = (entries(old.as_ref())?, entries(new.as_ref())?);
        let (mut old, mut new) = (old.iter().peekable(), new.iter().peekable());
        loop {
            let order = match (old.peek(), new.peek()) {
                (None, None) => return Ok(()),
                (Some(_), None) => Ordering::Less,
                (None, Some(_)) => Ordering::Greater,
                (Some(old), Some(new)) => old.order(new),
            };
            let (old, new) = (
                old.next_if(|_| order.is_le()),
                new.next_if(|_| order.is_ge()),
            );
            if old != new {
                self.differing(old, new, depth)?;
            }
        }
    }

    fn differing(&mut self, old: Option<&Entry>, new: Option<&Entry>, depth: usize) -> Result<()> {
        let Some(entry) = new.or(old) else {
            return Ok(());
        };
        let directory_length = self.path.len();
        self.path.extend_from_slice(entry.name);
        (self.paths, self.path_bytes) = (self.paths + 1, self.path_bytes + self.path.len());
        if self.paths > MAX_PATHS || self.path_bytes > MAX_PATH_BYTES {
            return Err(Error::TooLarge(format!(
                "there are more paths than the limit of {MAX_PATHS}, or 256 MiB of them"
            )));
        }
        if entry.mode.is_none() {
            self.path.push(b'/');
            self.trees(
                old.map(Entry::id).transpose()?,
                new.map(Entry::id).transpose()?,
                depth + 1,
            )?;
        } else {
            let version = |entry: Option<&Entry>| -> Result<Version> {
                let Some(entry) = entry else { return Ok(None) };
                Ok(entry.mode.zip(Some(entry.id()?)))
            };
            (self.report)(&self.path, version(old)?, version(new)?);
        }
        self.path.truncate(directory_length);
        Ok(())
    }
}

#[derive(PartialEq)]
struct Entry<'a> {
    id: &'a [u8],
    /// None for a directory.
    mode: Option<Mode>,
    name: &'a [u8],
}

impl Entry<'_> {
    fn id(&self) -> Result<Oid> {
        Ok(Oid::from_bytes(self.id)?)
    }

    /// Git sorts a directory as if its name ended in `/`.
    fn order(&self, other: &Self) -> Ordering {
        let shared = self.name.len().min(other.name.len());
        let next = |entry: &Self| {
            entry
                .name
                .get(shared)
                .copied()
                .or(entry.mode.is_none().then_some(b'/'))
        };
        self.name[..shared]
            .cmp(&other.name[..shared])
            .then_with(|| next(self).cmp(&next(other)))
    }
}

fn read_tree(store: &Store, id: Oid) -> Result<OdbObject<'_>> {
    Some(store.read(id)?)
        .filter(|object| object.kind() == ObjectType::Tree)
        .ok_or_else(|| malformed(id))
}

fn entries<'a>(tree: Option<&'a OdbObject>) -> Result<Vec<Entry<'a>>> {
    let Some(tree) = tree else {
        return Ok(Vec::new());
    };
    parse_tree(tree.data(), tree.id().as_bytes().len()).ok_or_else(|| malformed(tree.id()))
}

/// Each entry is an octal mode, a space, a name, a NUL and a raw id.
fn parse_tree(mut data: &[u8], id_length: usize) -> Option<Vec<Entry<'_>>> {
    let mut entries = Vec::with_capacity(data.len() / 32);
    while !data.is_empty() {
        let (mode, rest) = data.split_at(data.iter().take(8).position(|&byte| byte == b' ')?);
        let (name, rest) = rest[1..].split_at(rest[1..].find_byte(0)?);
        let (id, rest) = rest[1..].split_at_checked(id_length)?;
        let mode = mode.iter().try_fold(0, |mode, &digit| {
            Some(mode * 8 + char::from(digit).to_digit(8)?)
        })?;
        let mode = Mode::from_bits(mode);
        if name.is_empty() || name.contains(&b'/') {
            return None;
        }
        entries.push(Entry { id, mode, name });
        data = rest;
    }
    Some(entries)
}

fn malformed(id: Oid) -> Error {
    Error::Unavailable(format!("the git tree {id} is malformed"))
}
