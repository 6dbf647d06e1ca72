//! The runner's side: the environment, the event, the one REST call, and the files that a step writes.

pub mod api;
pub mod comparison;
pub mod environment;
pub mod event;
pub mod inputs;
pub mod lists;
pub mod outputs;
pub mod workspace;
