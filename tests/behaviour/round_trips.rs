//! With no checkout, a pull request's changed files come with its config, unless they are large.

use crate::*;

fn noise(bytes: usize) -> Vec<u8> {
    let mut random = fastrand::Rng::with_seed(1);
    (0..bytes).map(|_| random.u8(..)).collect()
}

/// The exit code, and for each request whether it asked for the new file.
fn adding_a_file_of(bytes: usize, config: &str) -> (i32, Vec<bool>) {
    let world = World::with_config(config);
    let step = world.pull_request(|repo| {
        repo.write("api/new", noise(bytes));
        repo.commit(&[])
    });
    let outcome = world.run(&step);
    assert_eq!(outcome.filters(), "api");
    let blob = world.origin.id("topic:api/new");
    let asks = |body: &[u8]| String::from_utf8_lossy(body).contains(&blob);
    let state = world.server.state();
    let asked = state.requests.iter().map(|request| asks(&request.body));
    (outcome.code, asked.collect())
}

#[test]
fn small_files_are_sized_in_two_requests() {
    assert_eq!(adding_a_file_of(500, "size: 1 kB"), (0, vec![false, true]));
    assert_eq!(adding_a_file_of(2000, "size: 1 kB"), (1, vec![false, true]));
}

#[test]
fn a_large_file_is_fetched_whole_only_if_the_config_wants_its_size() {
    let broken_off = vec![false, true, false];
    assert_eq!(adding_a_file_of(2 << 20, "size: off"), (0, broken_off));
    let fetched_later = vec![false, true, false, true];
    assert_eq!(adding_a_file_of(2 << 20, "size: 1 MiB"), (1, fetched_later));
}
