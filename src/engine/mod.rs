//! The pure core: values in, values with their reasons out. Nothing here reads the environment, the disk or the
//! network, and nothing prints.

pub mod audit;
pub mod change;
pub mod condition;
pub mod config;
pub mod event_name;
pub mod gate;
pub mod init;
pub mod matcher;
pub mod pattern;
pub mod plan;
pub mod problem;
pub mod prose;
pub mod replay;
pub mod results;
pub mod size;
pub mod wildcard;
pub mod workflow;
pub mod yaml;

#[cfg(test)]
pub fn seeded(cases: u32) -> proptest::test_runner::Config {
    let rng_seed = proptest::test_runner::RngSeed::Fixed(1);
    proptest::test_runner::Config {
        cases,
        rng_seed,
        failure_persistence: None,
        ..Default::default()
    }
}
