//! The reading that a plan needs, done before anything is matched or selected.

pub mod config;
pub mod definitions;
mod graphs;
pub mod packages;
mod tracked;

pub use self::graphs::{GraphForPlan, Graphs};
pub use self::tracked::{hashes, track, with_tracked_files};
