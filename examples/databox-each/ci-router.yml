# Databox again, with one matrix job for all its sources. Adding a source needs no edit here or in the workflow.

filters:
  docs: ['docs/**', '*.md', mkdocs.yml]
  sources:
    - 'packages/databox-sources/{databox_sources,tests}/<source>/**'
    - 'transforms/main/models/<source>/**'
    - 'soda/contracts/{,raw_}<source>{,_staging}/**'
    - '!{transforms/main/models,soda/contracts}/analytics/**'
  cross_cutting:
    - 'packages/databox/**'
    - 'packages/databox-sources/databox_sources/{base,registry,_*}.py'
    - '{scripts,tests}/**'
    - '{transforms/main/models,soda/contracts}/analytics/**'
    - '{pyproject.toml,uv.lock,Taskfile.yaml,.pre-commit-config.yaml}'
  ci_config: '.github/workflows/**'

outputs:
  needs_full: github.event_name == 'push' || cross_cutting || ci_config
  needs_any_source: sources

jobs:
  source-layout-lint: true
  schema-contract-gate: github.event_name == 'pull_request'
  lint: needs_full || needs_any_source
  typecheck: needs_full || needs_any_source
  sqlmesh-lint: needs_full || needs_any_source
  staging-codegen-drift: needs_full || needs_any_source
  soda-validate: needs_full || needs_any_source
  tests-core: needs_full
  # A row for each source that changed, or with needs_full, for each one in the tree.
  tests-source: { each: sources, if: needs_full }

tests:
  - { name: docs only, changed: [docs/ci.md, README.md], run: [source-layout-lint, schema-contract-gate] }
  - name: one source
    changed: [transforms/main/models/ebird/staging.sql]
    run: [source-layout-lint, schema-contract-gate, lint, typecheck, sqlmesh-lint, staging-codegen-drift, soda-validate, tests-source/ebird]
  - { name: shared code, changed: [scripts/load.py], run: ['*'] }
  - { name: CI config, changed: [.github/workflows/docs.yml], run: ['*'] }
