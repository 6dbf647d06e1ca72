//! Reads a config from a commit, and fetches what will be needed next in the same request.

use std::sync::Arc;

use anyhow::Result;
use bstr::ByteSlice;

use crate::files;
use crate::repo::{Contents, Error, Snapshot};
use crate::text::{problem::Source, yaml};
use crate::tree::TreeEntry;
use crate::workflow::{ACTION_FILES, is_workflow_path};

pub struct ConfigFile {
    pub source: Arc<Source>,
    /// Its path in the repository, and any that links make of it.
    pub paths: Vec<String>,
}

/// What else will be read from the config's commit, and so is best fetched in the same request.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Companions {
    None,
    Workflows,
    /// A pull request's changed files are sized, unless the config turns out to say otherwise.
    WorkflowsAndChanges,
}

/// Whether the snapshot has this text in the file, but for the line endings, which git may change.
pub fn holds(snapshot: &Snapshot, name: &str, text: &[u8]) -> Result<bool> {
    match snapshot.follow(name)? {
        Some(followed) => Ok(read(snapshot, &followed.file)?.lines().eq(text.lines())),
        None => Ok(false),
    }
}

/// Those of the named files that exist.
pub fn files_in(
    snapshot: &Snapshot,
    names: &[String],
    companions: Companions,
) -> Result<Vec<ConfigFile>> {
    let mut files = Vec::new();
    for name in names {
        let Some(followed) = snapshot.follow(name)? else {
            continue;
        };
        let mut wanted = vec![followed.file.clone()];
        if companions != Companions::None {
            wanted.extend(
                snapshot
                    .entries_under(".github")?
                    .into_iter()
                    .filter(defines_jobs),
            );
        }
        let wanted = Vec::from_iter(&wanted);
        match companions {
            Companions::WorkflowsAndChanges => snapshot.prefetch_with_changes(&wanted)?,
            Companions::None | Companions::Workflows => snapshot.prefetch(&wanted)?,
        }
        let source = files::source_from(name, &read(snapshot, &followed.file)?[..])?;
        files.push(ConfigFile {
            source,
            paths: followed.paths,
        });
    }
    Ok(files)
}

fn defines_jobs(file: &TreeEntry) -> bool {
    let name = file.path.rsplit_str("/").next().unwrap_or_default();
    is_workflow_path(&file.path) || ACTION_FILES.iter().any(|action| name == action.as_bytes())
}

fn read(snapshot: &Snapshot, file: &TreeEntry) -> Result<Vec<u8>> {
    let mut texts = snapshot.read(
        &[file],
        yaml::MAX_BYTES as u64,
        |file, contents| match contents {
            Contents::Bytes(bytes) => files::read_bytes(&file.path.to_str_lossy(), bytes),
            Contents::TooLarge => Err(Error::TooLarge(format!(
                "{} is larger than the limit of 1 MiB",
                file.path
            ))
            .into()),
        },
    )?;
    texts.remove(0)
}
