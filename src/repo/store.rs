//! The object store: the checkout's objects, and a temporary directory for fetched ones.

use std::{path::Path, sync::OnceLock};

use bstr::ByteSlice;
use git2::{ErrorCode, Indexer, ObjectFormat, ObjectType, Odb, OdbLookupFlags, OdbObject, Oid};
use tempfile::TempDir;

use super::{Error, Result, full_id};

const MAX_TAG_DEPTH: usize = 16;

pub struct Store {
    odb: Odb<'static>,
    pub format: ObjectFormat,
    fetched: OnceLock<TempDir>,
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
        let odb = Odb::new_ext(format)?;
        if let Some(objects) = objects {
            odb.add_disk_alternate(&objects.to_string_lossy())?;
        }
        Ok(Self {
            odb,
            format,
            fetched: OnceLock::new(),
        })
    }

    pub fn has(&self, id: Oid) -> bool {
        self.odb.exists_ext(id, OdbLookupFlags::NO_REFRESH)
    }

    pub fn read(&self, id: Oid) -> Result<OdbObject<'_>> {
        self.odb.read(id).map_err(|error| missing_or(error, id))
    }

    pub fn size(&self, id: Oid) -> Result<u64> {
        Ok(self
            .odb
            .read_header(id)
            .map_err(|error| missing_or(error, id))?
            .0 as u64)
    }

    /// The commit with this id, or the one that this tag points to. It is read from its raw bytes, which name
    /// the parents even at the edge of a shallow clone.
    pub fn commit(&self, mut id: Oid) -> Result<Commit> {
        for _ in 0..MAX_TAG_DEPTH {
            let object = self.read(id)?;
            let (header, message) = object
                .data()
                .split_once_str("\n\n")
                .unwrap_or((object.data(), b""));
            let fields = |name: &'static str| {
                header
                    .lines()
                    .filter_map(move |line| line.strip_prefix(name.as_bytes()))
            };
            let ids = |name| fields(name).filter_map(|hex| full_id(hex.to_str().ok()?));
            match (object.kind(), ids("object ").next(), ids("tree ").next()) {
                (ObjectType::Tag, Some(target), _) => id = target,
                (ObjectType::Commit, _, Some(tree)) => {
                    let time =
                        |line: &[u8]| line.rsplit_str(" ").nth(1)?.to_str().ok()?.parse().ok();
                    return Ok(Commit {
                        id,
                        tree,
                        parents: ids("parent ").collect(),
                        time: fields("committer ").find_map(time).unwrap_or(0),
                        subject: message
                            .lines()
                            .next()
                            .unwrap_or_default()
                            .to_str_lossy()
                            .into_owned(),
                    });
                }
                _ => break,
            }
        }
        Err(Error::Unavailable(format!("{id} is not a commit")))
    }

    /// A sink for one pack. Nothing in it can be read until the pack is whole and `finish_pack` has it.
    pub fn begin_pack(&self) -> Result<Indexer<'_>> {
        let directory = match self.fetched.get() {
            Some(directory) => directory,
            None => {
                let directory = new_object_directory().map_err(|error| {
                    Error::Unavailable(format!("cannot make a temporary directory: {error}"))
                })?;
                self.odb
                    .add_disk_alternate(&directory.path().to_string_lossy())?;
                self.fetched.get_or_init(|| directory)
            }
        };
        Ok(Indexer::new_ext(
            Some(&self.odb),
            &directory.path().join("pack"),
            0,
            false,
            self.format,
        )?)
    }

    pub fn finish_pack(&self, pack: Indexer) -> Result<()> {
        pack.commit()?;
        Ok(self.odb.refresh()?)
    }
}

fn new_object_directory() -> std::io::Result<TempDir> {
    let directory = crate::files::temporary_directory()?;
    std::fs::create_dir(directory.path().join("pack"))?;
    Ok(directory)
}

fn missing_or(error: git2::Error, id: Oid) -> Error {
    if error.code() == ErrorCode::NotFound {
        Error::Missing(id)
    } else {
        error.into()
    }
}
