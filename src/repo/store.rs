//! The object store: the checkout's objects, a temporary directory for fetched ones, and trees made in memory.
//!
//! Nearly every object is in one of the `packs`. libgit2 reads the loose ones, and indexes what is fetched. It is not
//! asked first, because it reads on one thread at a time.

use std::{
    path::Path,
    sync::{OnceLock, PoisonError, RwLock},
};

use bstr::ByteSlice;
use foldhash::HashMap;
use git2::{ErrorCode, Indexer, ObjectFormat, ObjectType, Odb, OdbLookupFlags, Oid};
use tempfile::TempDir;

use super::packs::Packs;
use super::{Error, Result, full_id};

const MAX_TAG_DEPTH: usize = 16;

pub struct Store {
    pub format: ObjectFormat,
    packs: Packs,
    odb: Odb<'static>,
    /// The directories of the working tree that no commit has.
    unwritten_trees: RwLock<HashMap<Oid, Vec<u8>>>,
    fetched: OnceLock<TempDir>,
}

pub struct Object {
    pub kind: ObjectType,
    data: Vec<u8>,
}

pub struct Commit {
    pub id: Oid,
    pub tree: Oid,
    pub parents: Vec<Oid>,
    pub time: i64,
    pub subject: String,
}

impl Store {
    pub fn new(format: ObjectFormat, objects: Option<&Path>) -> Result<Self> {
        let store = Self {
            format,
            packs: Packs::default(),
            odb: Odb::new_ext(format)?,
            unwritten_trees: RwLock::default(),
            fetched: OnceLock::new(),
        };
        if let Some(objects) = objects {
            store.packs.add_with_alternates(objects, store.hash());
            store.odb.add_disk_alternate(&objects.to_string_lossy())?;
        }
        Ok(store)
    }

    pub fn hash(&self) -> gix_hash::Kind {
        match self.format {
            ObjectFormat::Sha1 => gix_hash::Kind::Sha1,
            _ => gix_hash::Kind::Sha256,
        }
    }

    pub fn has(&self, id: Oid) -> bool {
        self.packs.has(id) || self.odb.exists_ext(id, OdbLookupFlags::NO_REFRESH)
    }

    pub fn read(&self, id: Oid) -> Result<Object> {
        if let Some(packed) = self.packs.read(id) {
            return packed;
        }
        if let Some(tree) = self.unwritten_tree(id) {
            return Ok(Object::new(ObjectType::Tree, tree));
        }
        let object = self.odb.read(id).map_err(|error| missing_or(error, id))?;
        Ok(Object::new(object.kind(), object.data().to_vec()))
    }

    /// None if no pack has the object. Unlike `size`, it is quick even then.
    pub fn packed_size(&self, id: Oid) -> Option<Result<u64>> {
        self.packs.size(id)
    }

    pub fn size(&self, id: Oid) -> Result<u64> {
        if let Some(packed) = self.packed_size(id) {
            return packed;
        }
        match self.odb.read_header(id) {
            Ok((size, _)) => Ok(size as u64),
            Err(error) => Err(missing_or(error, id)),
        }
    }

    /// The commit with this id, or the one that this tag points to. It is read from its raw bytes, which name
    /// the parents even at the edge of a shallow clone.
    pub fn commit(&self, mut id: Oid) -> Result<Commit> {
        for _ in 0..MAX_TAG_DEPTH {
            let object = self.read(id)?;
            if object.kind == ObjectType::Commit
                && let Some(commit) = Commit::parse(id, &object)
            {
                return Ok(commit);
            }
            match (object.kind, object.ids("object ").next()) {
                (ObjectType::Tag, Some(target)) => id = target,
                _ => break,
            }
        }
        Err(Error::Unavailable(format!("{id} is not a commit")))
    }

    /// The id that an object with these bytes has.
    pub fn id_of(&self, kind: gix_object::Kind, data: &[u8]) -> Result<Oid> {
        let id = gix_object::compute_hash(self.hash(), kind, data);
        let id = id.map_err(|error| Error::Unavailable(error.to_string()))?;
        Ok(Oid::from_bytes(id.as_bytes())?)
    }

    /// Makes a tree readable for as long as the store lives. Nothing is written.
    pub fn add_tree(&self, data: Vec<u8>) -> Result<Oid> {
        let id = self.id_of(gix_object::Kind::Tree, &data)?;
        if !self.packs.has(id) {
            let trees = self.unwritten_trees.write();
            trees
                .unwrap_or_else(PoisonError::into_inner)
                .insert(id, data);
        }
        Ok(id)
    }

    fn unwritten_tree(&self, id: Oid) -> Option<Vec<u8>> {
        let trees = self.unwritten_trees.read();
        trees
            .unwrap_or_else(PoisonError::into_inner)
            .get(&id)
            .cloned()
    }

    /// A sink for one pack. Nothing in it can be read until the pack is whole and `finish_pack` has it.
    pub fn begin_pack(&self) -> Result<Indexer<'_>> {
        let directory = self.fetched_directory()?.join("pack");
        let default_mode = 0;
        let checks_connectivity = false;
        Ok(Indexer::new_ext(
            Some(&self.odb),
            &directory,
            default_mode,
            checks_connectivity,
            self.format,
        )?)
    }

    pub fn finish_pack(&self, pack: Indexer) -> Result<()> {
        pack.commit()?;
        self.packs.add(self.fetched_directory()?, self.hash());
        Ok(self.odb.refresh()?)
    }

    fn fetched_directory(&self) -> Result<&Path> {
        if let Some(directory) = self.fetched.get() {
            return Ok(directory.path());
        }
        let directory = new_object_directory().map_err(|error| {
            Error::Unavailable(format!("cannot make a temporary directory: {error}"))
        })?;
        self.odb
            .add_disk_alternate(&directory.path().to_string_lossy())?;
        Ok(self.fetched.get_or_init(|| directory).path())
    }
}

impl Object {
    pub fn new(kind: ObjectType, data: Vec<u8>) -> Self {
        Self { kind, data }
    }

    pub fn data(&self) -> &[u8] {
        &self.data
    }

    /// The values of a commit's or a tag's header lines that start with `name`.
    fn fields(&self, name: &'static str) -> impl Iterator<Item = &[u8]> {
        let header = self.data.lines().take_while(|line| !line.is_empty());
        header.filter_map(move |line| line.strip_prefix(name.as_bytes()))
    }

    fn ids(&self, name: &'static str) -> impl Iterator<Item = Oid> {
        self.fields(name)
            .filter_map(|hex| full_id(hex.to_str().ok()?))
    }
}

impl Commit {
    fn parse(id: Oid, object: &Object) -> Option<Self> {
        let mut message = object.data.lines().skip_while(|line| !line.is_empty());
        let subject = message.nth(1).unwrap_or_default();
        Some(Self {
            id,
            tree: object.ids("tree ").next()?,
            parents: object.ids("parent ").collect(),
            time: object.fields("committer ").find_map(seconds).unwrap_or(0),
            subject: subject.to_str_lossy().into_owned(),
        })
    }
}

/// A signature ends in the time and the time zone.
fn seconds(signature: &[u8]) -> Option<i64> {
    let time = signature.rsplit(|&byte| byte == b' ').nth(1)?;
    time.to_str().ok()?.parse().ok()
}

fn new_object_directory() -> std::io::Result<TempDir> {
    let directory = crate::files::temporary_directory()?;
    std::fs::create_dir(directory.path().join("pack"))?;
    Ok(directory)
}

fn missing_or(error: git2::Error, id: Oid) -> Error {
    if error.code() == ErrorCode::NotFound {
        Error::missing(id)
    } else {
        error.into()
    }
}
