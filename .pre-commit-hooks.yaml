- id: ci-router-check
  name: ci-router check
  description: Runs the config's tests, and checks that the workflows follow the plan. Builds ci-router with Cargo.
  language: rust
  entry: ci-router check
  pass_filenames: false
  # Renaming any file can leave a pattern dead.
  always_run: true

- id: ci-router-check-installed
  name: ci-router check
  description: The same, with the ci-router that is on your PATH.
  language: system
  entry: ci-router check
  pass_filenames: false
  always_run: true
