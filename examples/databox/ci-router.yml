# Routing for Databox: a data platform with one test job for each source.

filters:
  docs: ['docs/**', '*.md', mkdocs.yml]
  src_ebird:
    - 'packages/databox-sources/{databox_sources,tests}/ebird/**'
    - 'transforms/main/models/ebird/**'
    - 'soda/contracts/ebird{,_staging}/**'
    - '**/domains/ebird.py'
  src_noaa:
    - 'packages/databox-sources/{databox_sources,tests}/noaa/**'
    - 'transforms/main/models/noaa/**'
    - 'soda/contracts/noaa{,_staging}/**'
    - '**/domains/noaa.py'
  src_usgs:
    - 'packages/databox-sources/{databox_sources,tests}/usgs/**'
    - 'transforms/main/models/usgs/**'
    - 'soda/contracts/usgs{,_staging}/**'
    - '**/domains/usgs.py'
  cross_cutting:
    - 'packages/databox/**'
    - 'packages/databox-sources/databox_sources/{base,registry,_*}.py'
    - '{scripts,tests}/**'
    - '{transforms/main/models,soda/contracts}/analytics/**'
    - '{pyproject.toml,uv.lock,Taskfile.yaml,.pre-commit-config.yaml}'
  ci_config: '.github/workflows/**'

outputs:
  # Routing is the fast path for pull requests. The run after a merge is the safety net.
  needs_full: github.event_name == 'push' || cross_cutting || ci_config
  needs_any_source: src_ebird || src_noaa || src_usgs

jobs:
  source-layout-lint: true
  schema-contract-gate: github.event_name == 'pull_request'
  lint: needs_full || needs_any_source
  typecheck: needs_full || needs_any_source
  sqlmesh-lint: needs_full || needs_any_source
  staging-codegen-drift: needs_full || needs_any_source
  soda-validate: needs_full || needs_any_source
  tests-core: needs_full
  tests-ebird: needs_full || src_ebird
  tests-noaa: needs_full || src_noaa
  tests-usgs: needs_full || src_usgs

tests:
  - { name: docs only, changed: [docs/ci.md, README.md], run: [source-layout-lint, schema-contract-gate] }
  - name: one source
    changed: [transforms/main/models/ebird/staging.sql]
    run: [source-layout-lint, schema-contract-gate, lint, typecheck, sqlmesh-lint, staging-codegen-drift, soda-validate, tests-ebird]
  - { name: shared code, changed: [scripts/load.py], run: ['*'] }
  - { name: CI config, changed: [.github/workflows/docs.yml], run: ['*'] }
