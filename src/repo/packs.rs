//! Reads objects from pack files, on any number of threads at once.

use std::{
    cell::RefCell,
    fs,
    path::Path,
    sync::{PoisonError, RwLock},
};

use git2::{ObjectType, Oid};
use gix_pack::{Bundle, cache::lru::MemoryCappedHashmap, data::decode::header::ResolvedBase};
use gix_zlib::Inflate;

use super::store::Object;
use super::{Error, Result};

/// For each thread. Git's own cache of delta bases holds 96 MiB in all.
const CACHE_BYTES: usize = 24 << 20;

thread_local! {
    static INFLATE: RefCell<Inflate> = RefCell::default();
    static DELTA_BASES: RefCell<MemoryCappedHashmap> = RefCell::new(MemoryCappedHashmap::new(CACHE_BYTES));
}

#[derive(Default)]
pub struct Packs(RwLock<Vec<Bundle>>);

impl Packs {
    /// Opens the packs of this object directory, and of those that it borrows from, as `git clone --reference` has it.
    pub fn add_with_alternates(&self, objects: &Path, hash: gix_hash::Kind) {
        self.add(objects, hash);
        let alternates = fs::read_to_string(objects.join("info/alternates")).unwrap_or_default();
        for alternate in alternates.lines() {
            self.add(&objects.join(alternate), hash);
        }
    }

    /// Opens the packs of this object directory that are not open yet. Like git, it passes over a broken one.
    pub fn add(&self, objects: &Path, hash: gix_hash::Kind) {
        let mut packs = self.0.write().unwrap_or_else(PoisonError::into_inner);
        let known = packs.len();
        for file in fs::read_dir(objects.join("pack"))
            .into_iter()
            .flatten()
            .flatten()
        {
            let path = file.path();
            let is_index = path.extension().is_some_and(|extension| extension == "idx");
            if is_index && !packs[..known].iter().any(|pack| pack.index.path() == path) {
                packs.extend(Bundle::at(path, hash));
            }
        }
        // The largest is the likeliest to hold an object.
        packs.sort_by_key(|pack| std::cmp::Reverse(pack.index.num_objects()));
    }

    pub fn has(&self, id: Oid) -> bool {
        self.with_pack_of(id, |_, _| Ok(())).is_some()
    }

    /// None if no pack has the object.
    pub fn read(&self, id: Oid) -> Option<Result<Object>> {
        self.with_pack_of(id, |pack, position| {
            let mut data = Vec::new();
            let kind = INFLATE.with_borrow_mut(|inflate| {
                DELTA_BASES.with_borrow_mut(|cache| {
                    let found = pack.get_object_by_index(position, &mut data, inflate, cache);
                    found.map(|(object, _)| object.kind)
                })
            })?;
            let kind = match kind {
                gix_object::Kind::Blob => ObjectType::Blob,
                gix_object::Kind::Tree => ObjectType::Tree,
                gix_object::Kind::Commit => ObjectType::Commit,
                gix_object::Kind::Tag => ObjectType::Tag,
            };
            Ok(Object::new(kind, data))
        })
    }

    /// Reads the object's header alone. None if no pack has it.
    pub fn size(&self, id: Oid) -> Option<Result<u64>> {
        self.with_pack_of(id, |pack, position| {
            let entry_at = |position| pack.pack.entry(pack.index.pack_offset_at_index(position)?);
            let find_base = |id: &gix_hash::oid| {
                let base = pack.index.lookup(id).map(entry_at).transpose()?;
                Ok(base.map(ResolvedBase::InPack))
            };
            let entry = entry_at(position)?;
            let header = INFLATE
                .with_borrow_mut(|inflate| pack.pack.decode_header(entry, inflate, &find_base))?;
            Ok(header.object_size)
        })
    }

    fn with_pack_of<T>(
        &self,
        id: Oid,
        read: impl FnOnce(&Bundle, u32) -> gix_error::Result<T>,
    ) -> Option<Result<T>> {
        let key = gix_hash::oid::from_bytes_unchecked(id.as_bytes());
        let packs = self.0.read().unwrap_or_else(PoisonError::into_inner);
        let (pack, position) = packs
            .iter()
            .filter(|pack| pack.index.object_hash() == key.kind())
            .find_map(|pack| Some((pack, pack.index.lookup(key)?)))?;
        let corrupt =
            |error| Error::Unavailable(format!("the git object {id} is corrupt: {error}"));
        Some(read(pack, position).map_err(corrupt))
    }
}
