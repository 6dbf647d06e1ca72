//! The inside of the `ci-router` binary. None of it is a stable interface; `docs/architecture.md` is the map.

pub mod commands;
pub mod engine;
mod files;
mod git;
mod github;
mod http;
mod render;
mod report_files;
