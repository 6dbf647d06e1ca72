# Routing for Apache Gluten's upstream suites: Delta is gated on known failures, Iceberg on the base revision.
# Nightly and manual runs have no diff, so every route fires.

# The native build takes long, so it is cached under a hash of the files that go into it.
filters:
  native_sources: ['cpp/**', 'ep/build-velox/**', 'dev/**', '!**/*.md']
hashes: [native_sources]

routes:
  - { paths: ['docs/**', '**/*.md'], run: [] }
  - paths: ['gluten-delta/**', 'backends-velox/src-delta*/**', '.github/workflows/util/delta-spark-ut/**']
    run: [delta-gate]
  # Shims for other versions of Spark are not part of the Iceberg run.
  - { paths: ['shims/**', '!shims/{common,spark35}/**', '!shims/pom.xml'], run: [] }
  - { paths: '**', run: [iceberg-gate] }

jobs:
  native:
  delta: { needs: native, shards: 5 }
  delta-gate: { needs: delta }
  iceberg: { needs: native, shards: 5 }
  iceberg-base: { shards: 5 }
  iceberg-gate: { needs: [iceberg, iceberg-base] }
  enhanced: github.event_name == 'workflow_dispatch'

tests:
  - { name: docs, changed: [docs/index.md], run: [] }
  - { name: Delta, changed: [gluten-delta/pom.xml], run: [native, delta, delta-gate] }
  - { name: native code, changed: [cpp/velox/a.cc], run: [native, iceberg, iceberg-base, iceberg-gate] }
  - { name: another Spark, changed: [shims/spark34/pom.xml], run: [] }
  - name: nightly
    event: schedule
    changed: [.github/ci-router.yml]
    run: [native, 'delta*', 'iceberg*']
  - { name: manual, event: workflow_dispatch, changed: [.github/ci-router.yml], run: ['*'] }
