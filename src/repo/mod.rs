//! Git without the `git` program. Objects come from the checkout when it has them, and otherwise from the
//! server into a temporary store. The checkout is never written.

mod checkout;
mod diff;
mod history;
mod packs;
mod remote;
mod repository;
mod revision;
mod sizes;
mod snapshot;
mod store;
mod tree_object;
mod tree_walk;
mod worktree;

use std::fmt;

pub use git2::Oid;

pub use self::{
    checkout::{Checkout, relative_name},
    diff::Diff,
    remote::Remote,
    repository::Repository,
    revision::full_id,
    snapshot::{Contents, Snapshot},
    worktree::Untracked,
};
use crate::http::Failure;

pub type Result<T> = std::result::Result<T, Error>;

#[derive(Clone, Debug)]
pub enum Error {
    /// An object that a fetch might still bring.
    Missing(Oid),
    /// The question has no answer here, for this reason.
    Unavailable(String),
    /// The input is past a stated limit.
    TooLarge(String),
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Missing(id) => write!(f, "the git object {id} is missing"),
            Self::Unavailable(cause) | Self::TooLarge(cause) => f.write_str(cause),
        }
    }
}

impl std::error::Error for Error {}

impl From<git2::Error> for Error {
    fn from(error: git2::Error) -> Self {
        Self::Unavailable(error.message().to_owned())
    }
}

impl From<Failure> for Error {
    fn from(failure: Failure) -> Self {
        match failure {
            Failure::TooLarge(cause) => Self::TooLarge(cause),
            other => Self::Unavailable(other.to_string()),
        }
    }
}

/// Keeps the reason when there is no answer, so the caller can go on without one. A limit stays an error.
pub fn or_reason<T>(result: Result<T>) -> Result<std::result::Result<T, String>> {
    match result {
        Err(limit @ Error::TooLarge(_)) => Err(limit),
        other => Ok(other.map_err(|error| error.to_string())),
    }
}
