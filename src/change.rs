//! A changed path: what git finds and the planner routes.

use bstr::BString;

use crate::text::problem::Problem;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Change {
    /// From the repository's root. Git's paths are bytes, and need not be UTF-8.
    pub path: BString,
    pub status: Status,
    pub is_submodule: bool,
}

impl Change {
    pub fn new(path: impl Into<BString>, status: Status) -> Self {
        Self {
            path: path.into(),
            status,
            is_submodule: false,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Status {
    Added,
    Modified,
    Deleted,
    /// Added or modified: a path from a plain list, or a tracked file in a full run.
    Present,
}

impl Status {
    pub const EXACT: [Self; 3] = [Self::Added, Self::Modified, Self::Deleted];

    pub fn named(name: &str) -> Result<Self, Problem> {
        Problem::choose(
            "status",
            name,
            Self::EXACT.map(|status| (status.name(), status)),
        )
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Added => "added",
            Self::Modified => "modified",
            Self::Deleted => "deleted",
            Self::Present => "changed",
        }
    }

    /// The exact statuses that this one may stand for.
    pub fn possibilities(&self) -> &[Self] {
        match self {
            Self::Present => &[Self::Added, Self::Modified],
            exact => std::slice::from_ref(exact),
        }
    }
}
