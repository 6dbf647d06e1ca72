//! A repository on disk: its refs, its settings and where it is.

use std::path::{Component, Path, PathBuf};

use git2::{Oid, RepositoryOpenFlags};

use super::Result;
use crate::change::{Change, Status};
use crate::tree::{Mode, TreeEntry};

pub struct Checkout(pub(super) git2::Repository);

/// `path` from `root`, with `/` between its parts. Links are not followed, as a pull request can make them.
pub fn relative_name(path: &Path, root: &Path) -> Option<String> {
    let mut plain = PathBuf::new();
    for component in path.components() {
        if component == Component::ParentDir {
            plain.pop();
        } else {
            plain.push(component);
        }
    }
    Some(
        plain
            .strip_prefix(root)
            .ok()?
            .to_string_lossy()
            .replace(std::path::MAIN_SEPARATOR, "/"),
    )
}

impl Checkout {
    /// The repository that holds `directory`, looking no higher than `top`.
    pub fn discover(directory: &Path, top: Option<&Path>) -> Result<Self> {
        // SAFETY: these set globals of libgit2, and no other thread is using it.
        #[expect(unsafe_code)]
        unsafe {
            // A container action runs as root in another user's checkout. The ownership check guards against
            // hooks and filters in a foreign config, and libgit2 runs neither.
            git2::opts::set_verify_owner_validation(false)?;
            // The objects that a partial clone lacks are fetched like any others.
            git2::opts::set_extensions(&["partialclone"])?;
            // A diff reads each tree once, so caching them would only take memory.
            git2::opts::enable_caching(false);
        }
        let ceiling = top.and_then(Path::parent);
        Ok(Self(git2::Repository::open_ext(
            directory,
            RepositoryOpenFlags::empty(),
            ceiling,
        )?))
    }

    /// The top of the working tree. A bare repository has none.
    pub fn root(&self) -> Option<&Path> {
        self.0.workdir()
    }

    /// How git names the file at this absolute path, which need not exist. None if it is outside the working tree.
    pub fn path_of(&self, path: &Path) -> Option<String> {
        relative_name(path, self.root()?)
    }

    /// How git names the file that `path` leads to through links.
    pub fn link_target(&self, path: &Path) -> Option<String> {
        self.path_of(&path.canonicalize().ok()?)
    }

    pub fn resolve(&self, revision: &str) -> Option<Oid> {
        Some(self.0.revparse_single(revision).ok()?.id())
    }

    pub fn branch(&self) -> Option<String> {
        self.symbolic_target("HEAD")?
            .strip_prefix("refs/heads/")
            .map(str::to_owned)
    }

    /// The branch that a pull request would target. In a fork's clone, that is on `upstream`.
    pub fn default_branch(&self) -> Option<String> {
        let candidates = |remote: &str| {
            let head = self.symbolic_target(&format!("refs/remotes/{remote}/HEAD"));
            let head =
                head.and_then(|target| target.strip_prefix("refs/remotes/").map(str::to_owned));
            head.into_iter()
                .chain([format!("{remote}/main"), format!("{remote}/master")])
        };
        let local = ["main", "master", "trunk"].map(str::to_owned);
        candidates("upstream")
            .chain(candidates("origin"))
            .chain(local)
            .find(|name| self.resolve(name).is_some())
    }

    pub fn origin_url(&self) -> Option<String> {
        self.0.config().ok()?.get_string("remote.origin.url").ok()
    }

    /// The `Authorization` value that actions/checkout stored for this server.
    pub fn stored_authorization(&self, server: &str) -> Option<String> {
        let origin: Vec<&str> = server.split('/').take(3).collect();
        let header = self
            .0
            .config()
            .ok()?
            .get_string(&format!("http.{}/.extraheader", origin.join("/")))
            .ok()?;
        let (name, value) = header.split_once(':')?;
        name.eq_ignore_ascii_case("authorization")
            .then(|| value.trim().to_owned())
    }

    /// The files in the index.
    pub fn tracked(&self) -> Result<Vec<Change>> {
        let is_submodule = |mode: u32| mode == u32::from(git2::FileMode::Commit);
        let file = |entry: git2::IndexEntry| Change {
            is_submodule: is_submodule(entry.mode),
            ..Change::new(entry.path, Status::Present)
        };
        let mut files: Vec<Change> = self.0.index()?.iter().map(file).collect();
        // A conflicted file has several entries.
        files.dedup();
        Ok(files)
    }

    pub(super) fn index_entries(&self) -> Result<Vec<TreeEntry>> {
        let entry = |entry: git2::IndexEntry| {
            Some(TreeEntry {
                mode: Mode::from_bits(entry.mode)?,
                id: entry.id,
                path: entry.path.into(),
            })
        };
        let mut entries: Vec<TreeEntry> = self.0.index()?.iter().filter_map(entry).collect();
        // A conflicted file has several entries.
        entries.dedup_by(|one, other| one.path == other.path);
        Ok(entries)
    }

    fn symbolic_target(&self, name: &str) -> Option<String> {
        let target = self
            .0
            .find_reference(name)
            .ok()?
            .symbolic_target_bytes()?
            .to_vec();
        String::from_utf8(target).ok()
    }
}
