name: Upstream suites

# No `paths` here: the config routes them, so the required check reports on every pull request.
on:
  pull_request:
  schedule:
    - cron: '0 5 * * *'
  workflow_dispatch:
    inputs:
      update_baseline:
        description: Regenerate Delta's known failures, as an artifact to commit
        type: boolean
        default: false

permissions:
  contents: read

# A newer push to a pull request cancels its run. Every other run has a group of its own.
concurrency:
  group: ${{ github.workflow }}-${{ github.event.pull_request.number || github.run_id }}
  cancel-in-progress: ${{ github.event_name == 'pull_request' }}

jobs:
  plan:
    runs-on: ubuntu-latest
    outputs:
      plan: ${{ steps.route.outputs.plan }}
    steps:
      - id: route
        uses: org/ci-router@v1

  workflows:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with: { persist-credentials: false }
      - run: go run github.com/rhysd/actionlint/cmd/actionlint@v1.7.11
      - uses: org/ci-router@v1
        with: { command: check }

  native:
    needs: plan
    if: fromJSON(needs.plan.outputs.plan).run.native
    runs-on: ubuntu-latest
    steps:
      # On a hit, the job needs neither a checkout nor a build.
      - id: cache
        uses: actions/cache@v5
        with:
          path: cpp/build/releases
          key: native-${{ fromJSON(needs.plan.outputs.plan).hashes.native_sources }}
      - if: steps.cache.outputs.cache-hit != 'true'
        uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with: { persist-credentials: false }
      - if: steps.cache.outputs.cache-hit != 'true'
        run: dev/ci-velox-buildstatic-centos-8.sh
      - uses: actions/upload-artifact@bbbca2ddaa5d8feaa63e36b76fdaad77386f024f # v7.0.0
        with: { name: native, path: cpp/build/releases, if-no-files-found: error }

  delta:
    needs: [plan, native]
    if: fromJSON(needs.plan.outputs.plan).run.delta
    strategy:
      fail-fast: false
      matrix: ${{ fromJSON(needs.plan.outputs.plan).matrix.delta }}
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with: { persist-credentials: false }
      - uses: actions/download-artifact@3e5f45b2cfb9172054b4087a40e8e0b5a5461e7c # v8.0.1
        with: { name: native, path: cpp/build/releases }
      # This exits with 0 when tests fail: judging them is the gate's work.
      - run: dev/run-delta-shard.sh "$SHARD" "$SHARDS"
        env:
          SHARD: ${{ matrix.shard }}
          SHARDS: ${{ matrix.shards }}
      - uses: actions/upload-artifact@bbbca2ddaa5d8feaa63e36b76fdaad77386f024f # v7.0.0
        with: { name: 'delta-${{ matrix.shard }}', path: reports, if-no-files-found: error }

  delta-gate:
    needs: [plan, delta]
    if: fromJSON(needs.plan.outputs.plan).run.delta-gate
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with: { persist-credentials: false }
      - uses: actions/download-artifact@3e5f45b2cfb9172054b4087a40e8e0b5a5461e7c # v8.0.1
        with: { pattern: 'delta-*', path: reports }
      - uses: org/ci-router@v1
        with:
          command: results
          reports: reports/**/TEST-*.xml
          shards: 5
          known-failures: .github/workflows/util/delta-spark-ut/known-failures.txt
          flaky: .github/workflows/util/delta-spark-ut/flaky-tests.txt
          flaky-errors: .github/workflows/util/delta-spark-ut/flaky-error-patterns.txt
          write-baseline: ${{ inputs.update_baseline == true }}
      - if: inputs.update_baseline
        uses: actions/upload-artifact@bbbca2ddaa5d8feaa63e36b76fdaad77386f024f # v7.0.0
        with:
          name: known-failures
          path: .github/workflows/util/delta-spark-ut/known-failures.txt
          include-hidden-files: true

  iceberg:
    needs: [plan, native]
    if: fromJSON(needs.plan.outputs.plan).run.iceberg
    strategy:
      fail-fast: false
      matrix: ${{ fromJSON(needs.plan.outputs.plan).matrix.iceberg }}
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with: { persist-credentials: false }
      - uses: actions/download-artifact@3e5f45b2cfb9172054b4087a40e8e0b5a5461e7c # v8.0.1
        with: { name: native, path: cpp/build/releases }
      # Writes execution-coverage.json, then runs the failures without Gluten into control.json.
      - run: dev/run-iceberg-shard.sh "$SHARD" "$SHARDS"
        env:
          SHARD: ${{ matrix.shard }}
          SHARDS: ${{ matrix.shards }}
      - uses: actions/upload-artifact@bbbca2ddaa5d8feaa63e36b76fdaad77386f024f # v7.0.0
        with: { name: 'head-${{ matrix.shard }}', path: reports, if-no-files-found: error }

  iceberg-base:
    needs: plan
    if: fromJSON(needs.plan.outputs.plan).run.iceberg-base
    strategy:
      fail-fast: false
      matrix: ${{ fromJSON(needs.plan.outputs.plan).matrix.iceberg-base }}
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          # The commit that the plan compared with. Nightly and manual runs have none, and take the default branch.
          ref: ${{ fromJSON(needs.plan.outputs.plan).base || github.event.repository.default_branch }}
          persist-credentials: false
      - run: dev/ci-velox-buildstatic-centos-8.sh
      # The same shard of the same suite, on the base revision.
      - run: dev/run-iceberg-shard.sh "$SHARD" "$SHARDS"
        env:
          SHARD: ${{ matrix.shard }}
          SHARDS: ${{ matrix.shards }}
      - uses: actions/upload-artifact@bbbca2ddaa5d8feaa63e36b76fdaad77386f024f # v7.0.0
        with: { name: 'base-${{ matrix.shard }}', path: reports, if-no-files-found: error }

  iceberg-gate:
    needs: [plan, iceberg, iceberg-base]
    if: fromJSON(needs.plan.outputs.plan).run.iceberg-gate
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with: { persist-credentials: false }
      - uses: actions/download-artifact@3e5f45b2cfb9172054b4087a40e8e0b5a5461e7c # v8.0.1
        with: { pattern: 'head-*', path: head }
      - uses: actions/download-artifact@3e5f45b2cfb9172054b4087a40e8e0b5a5461e7c # v8.0.1
        with: { pattern: 'base-*', path: base }
      - uses: org/ci-router@v1
        with:
          command: results
          reports: head/*/execution-coverage.json
          base-reports: base/*/execution-coverage.json
          control-reports: head/*/control.json
          shards: 5
          passing: PASSED_*, NO_ICEBERG_EXECUTION
          protected: PASSED_NATIVE
          flaky: .github/workflows/util/iceberg-upstream/flaky-tests.csv
          csv: comparison.csv
      - if: '!cancelled()'
        uses: actions/upload-artifact@bbbca2ddaa5d8feaa63e36b76fdaad77386f024f # v7.0.0
        with: { name: iceberg-comparison, path: comparison.csv }

  enhanced:
    needs: plan
    if: fromJSON(needs.plan.outputs.plan).run.enhanced
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with: { persist-credentials: false }
      - run: dev/ci-velox-buildstatic-centos-8-enhanced-features.sh

  result:
    name: CI result
    if: always()
    needs: [plan, workflows, native, delta, delta-gate, iceberg, iceberg-base, iceberg-gate, enhanced]
    runs-on: ubuntu-latest
    steps:
      - uses: org/ci-router@v1
        with:
          command: gate
          needs: ${{ toJSON(needs) }}
