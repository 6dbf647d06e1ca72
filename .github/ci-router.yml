# yaml-language-server: $schema=../docs/ci-router.schema.json

routes:
  - { paths: [LICENSE, .gitignore], run: [] }
  # Tests run the examples in the docs, and the container test runs the README's workflow.
  - { paths: ['docs/**', CHANGELOG.md], run: [test] }
  - { paths: README.md, run: [test, container] }
  - { paths: ['examples/**', '.github/**'], run: [lint, test] }
  - { paths: ['benches/**', clippy.toml], run: [lint] }
  - { paths: ['{src,tests,.ci}/**', 'Cargo.{toml,lock}', action.yml, Dockerfile, .dockerignore], run: ['*'] }

jobs:
  lint:
  test:
  container:

tests:
  - { name: docs, changed: [docs/config.md], run: [test] }
  - { name: source, changed: [src/main.rs], run: [lint, test, container] }
