name: CI

on:
  pull_request:
  merge_group:
  push:
    branches: [main]

permissions:
  contents: read

concurrency:
  group: ci-${{ github.event.pull_request.number || github.run_id }}
  cancel-in-progress: ${{ github.event_name == 'pull_request' }}

env:
  RUSTUP_TOOLCHAIN: 1.95.0

jobs:
  plan:
    runs-on: ubuntu-24.04
    outputs:
      plan: ${{ steps.route.outputs.plan }}
    steps:
      # Only `uses: ./` needs this checkout.
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with: { persist-credentials: false }
      - id: route
        uses: ./
      - uses: ./
        with: { command: check }

  lint:
    needs: plan
    if: fromJSON(needs.plan.outputs.plan).run.lint
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with: { persist-credentials: false }
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal --component clippy,rustfmt
      - run: .ci/run lint

  test:
    needs: plan
    if: fromJSON(needs.plan.outputs.plan).run.test
    strategy:
      fail-fast: false
      matrix: ${{ fromJSON(needs.plan.outputs.plan).matrix.test }}
    runs-on: ${{ matrix.runner }}
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with: { persist-credentials: false }
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal --component clippy,rustfmt
      - run: .ci/run test

  native:
    needs: plan
    if: fromJSON(needs.plan.outputs.plan).run.native
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with: { persist-credentials: false }
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal --component clippy,rustfmt
      - run: .ci/run native

  container:
    needs: plan
    if: fromJSON(needs.plan.outputs.plan).run.container
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with: { persist-credentials: false }
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal --component clippy,rustfmt
      - run: .ci/run container

  result:
    name: CI result
    if: always()
    needs: [plan, lint, test, native, container]
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with: { persist-credentials: false }
      - uses: ./
        with:
          command: gate
          needs: ${{ toJSON(needs) }}
