//! Reads objects from pack files, on any number of threads at once.

use std::{
    cell::RefCell,
    fs,
    path::Path,
    sync::{Mutex, MutexGuard, PoisonError, RwLock},
};

use git2::{ObjectType, Oid};
use gix_object::Kind;
use gix_pack::cache::{DecodeEntry, Id as PackId, lru::MemoryCappedHashmap};
use gix_pack::{Bundle, data::decode::header::ResolvedBase};
use gix_zlib::Inflate;

use super::store::Object;
use super::{Error, Result};

const CACHE_SHARDS: usize = 16;
/// In all, half of what git allows its own cache.
const BYTES_PER_SHARD: usize = 3 << 20;

thread_local! {
    static INFLATE: RefCell<Inflate> = RefCell::default();
}

#[derive(Default)]
pub struct Packs {
    open: RwLock<Vec<Bundle>>,
    delta_bases: DeltaBases,
}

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
        let mut packs = self.open.write().unwrap_or_else(PoisonError::into_inner);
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
                let mut cache = &self.delta_bases;
                let found = pack.get_object_by_index(position, &mut data, inflate, &mut cache);
                found.map(|(object, _)| object.kind)
            })?;
            let kind = match kind {
                Kind::Blob => ObjectType::Blob,
                Kind::Tree => ObjectType::Tree,
                Kind::Commit => ObjectType::Commit,
                Kind::Tag => ObjectType::Tag,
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
        let packs = self.open.read().unwrap_or_else(PoisonError::into_inner);
        let (pack, position) = packs
            .iter()
            .filter(|pack| pack.index.object_hash() == key.kind())
            .find_map(|pack| Some((pack, pack.index.lookup(key)?)))?;
        let corrupt =
            |error| Error::Unavailable(format!("the git object {id} is corrupt: {error}"));
        Some(read(pack, position).map_err(corrupt))
    }
}

/// The objects that others were lately rebuilt from. It is in shards, so that threads seldom wait for each other.
struct DeltaBases([Mutex<MemoryCappedHashmap>; CACHE_SHARDS]);

impl Default for DeltaBases {
    fn default() -> Self {
        let shard = |_| Mutex::new(MemoryCappedHashmap::new(BYTES_PER_SHARD));
        Self(std::array::from_fn(shard))
    }
}

impl DeltaBases {
    fn shard(&self, offset: u64) -> MutexGuard<'_, MemoryCappedHashmap> {
        let shard = &self.0[offset as usize % CACHE_SHARDS];
        shard.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl DecodeEntry for &DeltaBases {
    fn put(&mut self, pack: PackId, offset: u64, data: &[u8], kind: Kind, packed_size: usize) {
        if data.len() < BYTES_PER_SHARD {
            self.shard(offset)
                .put(pack, offset, data, kind, packed_size);
        }
    }

    fn get(&mut self, pack: PackId, offset: u64, out: &mut Vec<u8>) -> Option<(Kind, usize)> {
        self.shard(offset).get(pack, offset, out)
    }
}
