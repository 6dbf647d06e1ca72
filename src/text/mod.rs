//! Text that people write and read: YAML with positions, problems that point into it, and prose that keeps
//! names apart from words.

pub mod problem;
pub mod prose;
pub mod yaml;
