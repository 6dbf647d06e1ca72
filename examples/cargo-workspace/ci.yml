name: CI

on:
  pull_request:
  push:
    branches: [main]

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

  format:
    needs: plan
    if: fromJSON(needs.plan.outputs.plan).run.format
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with: { persist-credentials: false }
      - run: cargo fmt --check

  test:
    needs: plan
    if: fromJSON(needs.plan.outputs.plan).run.test
    strategy:
      fail-fast: false
      matrix: ${{ fromJSON(needs.plan.outputs.plan).matrix.test }}
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with: { persist-credentials: false }
      # A crate's name is the pull request's to choose, so the names go through a variable.
      - run: jq -r '.[] | "--package=" + .' <<<"$CRATES" | xargs -d '\n' cargo test --locked
        env:
          CRATES: ${{ toJSON(matrix.package) }}

  smoke:
    needs: plan
    if: fromJSON(needs.plan.outputs.plan).run.smoke
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with: { persist-credentials: false }
      - run: cargo run --locked --release --package cli -- --version

  result:
    name: CI result
    if: always()
    needs: [plan, format, test, smoke]
    runs-on: ubuntu-latest
    steps:
      - uses: org/ci-router@v1
        with:
          command: gate
          needs: ${{ toJSON(needs) }}
