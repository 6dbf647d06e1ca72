//! Questions about commits, each fetching no more than it turns out to need.

use git2::{ObjectFormat, Oid};

use super::diff;
use super::remote::Wanted;
use super::store::{Commit, Store};
use super::{Checkout, Diff, Error, Remote, Result};
use crate::text::yaml;

pub struct Repository {
    pub checkout: Option<Checkout>,
    pub(super) store: Store,
    pub(super) remote: Option<Remote>,
    /// How many commits the search for a merge base fetches first.
    pub initial_depth: u32,
}

impl Repository {
    /// `known` is any id from the repository, which tells its hash function.
    pub fn new(
        checkout: Option<Checkout>,
        remote: Option<Remote>,
        known: Option<Oid>,
    ) -> Result<Self> {
        let local_format = checkout
            .as_ref()
            .map(|checkout| checkout.git.object_format());
        let format = known
            .map(|id| id.object_format())
            .or(local_format)
            .unwrap_or(ObjectFormat::Sha1);
        let checkout = checkout.filter(|_| local_format == Some(format));
        let objects = checkout
            .as_ref()
            .map(|checkout| checkout.git.commondir().join("objects"));
        Ok(Self {
            store: Store::new(format, objects.as_deref())?,
            checkout,
            remote,
            initial_depth: 100,
        })
    }

    /// The commit. If it has to be fetched, its parents and all their trees come in the same request.
    pub fn commit_with_parents(&self, id: Oid) -> Result<Commit> {
        if !self.store.has(id) {
            self.fetch(&[id], Wanted::Snapshots(2), self.checked_out())?;
        }
        self.store.commit(id)
    }

    /// With no base, every file is added.
    pub fn diff(&self, base: Option<Oid>, head: Oid) -> Result<Diff> {
        self.with_trees(&Vec::from_iter(base.into_iter().chain([head])), || {
            let old = base.map(|base| self.tree_of(base)).transpose()?;
            diff::between(&self.store, old, self.tree_of(head)?)
        })
    }

    /// The contents of small files, such as configs. None for a path that the commit lacks.
    pub fn read_files(&self, commit: Oid, paths: &[&str]) -> Result<Vec<Option<Vec<u8>>>> {
        let find = |path: &&str| match diff::entry(&self.store, self.tree_of(commit)?, path)? {
            Some(entry) if entry.mode.is_regular_file() => Ok(Some(entry.id)),
            Some(_) => Err(Error::Unavailable(format!(
                "{path} is not a regular file; name the file itself"
            ))),
            None => Ok(None),
        };
        let ids: Vec<Option<Oid>> =
            self.with_trees(&[commit], || paths.iter().map(find).collect())?;
        self.fetch_blobs(ids.iter().flatten().copied())?;
        let read = |id: Oid, path: &str| match self.store.size(id)? {
            size if size > yaml::MAX_BYTES as u64 => Err(Error::TooLarge(format!(
                "{path} is larger than the limit of 1 MiB"
            ))),
            _ => Ok(self.store.read(id)?.data().to_vec()),
        };
        ids.iter()
            .zip(paths)
            .map(|(id, path)| id.map(|id| read(id, path)).transpose())
            .collect()
    }

    pub(super) fn fetch_blobs(&self, ids: impl Iterator<Item = Oid>) -> Result<()> {
        // Keeps a request near 1 MB, well under what servers accept.
        const MOST_PER_REQUEST: usize = 20_000;
        let missing: indexmap::IndexSet<Oid> = ids.filter(|&id| !self.store.has(id)).collect();
        Vec::from_iter(missing)
            .chunks(MOST_PER_REQUEST)
            .try_for_each(|ids| self.fetch(ids, Wanted::Blobs, None))
    }

    pub(super) fn fetch(&self, ids: &[Oid], wanted: Wanted, have: Option<Oid>) -> Result<()> {
        let remote = self.remote.as_ref().ok_or_else(|| {
            Error::Unavailable(format!(
                "this clone lacks {}; it may be shallow or partial",
                ids[0]
            ))
        })?;
        Ok(remote.fetch(&self.store, ids, wanted, have)?)
    }

    /// Runs `read` on the commit's root tree.
    pub(super) fn in_tree_of<T>(&self, commit: Oid, read: impl Fn(Oid) -> Result<T>) -> Result<T> {
        self.with_trees(&[commit], || read(self.tree_of(commit)?))
    }

    /// Runs `read`, fetching the commits' trees if it finds some missing.
    fn with_trees<T>(&self, commits: &[Oid], read: impl Fn() -> Result<T>) -> Result<T> {
        let (present, absent): (Vec<Oid>, Vec<Oid>) = commits
            .iter()
            .partition(|&&commit| self.has_root_tree(commit));
        let have = if absent.is_empty() {
            None
        } else {
            present.first().copied().or_else(|| self.checked_out())
        };
        if !absent.is_empty() {
            self.fetch(&absent, Wanted::Snapshots(1), have)?;
        }
        match read() {
            // A partial clone can hold a root tree without those below it.
            Err(Error::Missing(_)) => self
                .fetch(commits, Wanted::Snapshots(1), None)
                .and_then(|()| read()),
            answer => answer,
        }
    }

    fn tree_of(&self, commit: Oid) -> Result<Oid> {
        Ok(self.store.commit(commit)?.tree)
    }

    fn has_root_tree(&self, commit: Oid) -> bool {
        self.tree_of(commit).is_ok_and(|tree| self.store.has(tree))
    }

    fn checked_out(&self) -> Option<Oid> {
        self.checkout
            .as_ref()?
            .resolve("HEAD")
            .filter(|&head| self.has_root_tree(head))
    }
}
