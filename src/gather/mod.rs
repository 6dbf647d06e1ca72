//! The reading that a plan needs, done before anything is matched or selected.

pub mod definitions;
pub mod packages;
mod tracked;

pub use self::tracked::{hashes, with_tracked_files};
