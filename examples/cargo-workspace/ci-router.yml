# A Cargo workspace. The manifests say what depends on what, so a new crate needs no edit here.

filters:
  crates: [cargo: 'crates/*']
  cli: [cargo: crates/cli]
  prose: ['docs/**', '*.md']

jobs:
  format: true
  # The affected crates, dealt into at most four jobs.
  test: { each: crates, batches: 4 }
  # Runs when the command line, or anything that it is built from, changes.
  smoke: cli

tests:
  - { name: a leaf, changed: [crates/server/src/lib.rs], run: [format, test/crates/server] }
  - name: what both others depend on
    changed: [crates/core/src/lib.rs]
    run: [format, test/crates/cli, test/crates/core, test/crates/server, smoke]
  - { name: the lockfile, changed: [Cargo.lock], run: ['*'] }
  - { name: prose, changed: [README.md], run: [format] }
