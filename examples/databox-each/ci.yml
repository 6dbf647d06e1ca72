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

  workflows:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with: { persist-credentials: false }
      - run: go run github.com/rhysd/actionlint/cmd/actionlint@v1.7.11
      - uses: org/ci-router@v1
        with: { command: check }

  source-layout-lint:
    needs: plan
    if: fromJSON(needs.plan.outputs.plan).run.source-layout-lint
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with: { persist-credentials: false }
      - run: task check:layout

  schema-contract-gate:
    needs: plan
    if: fromJSON(needs.plan.outputs.plan).run.schema-contract-gate
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with: { persist-credentials: false }
      - run: task check:contracts

  lint:
    needs: plan
    if: fromJSON(needs.plan.outputs.plan).run.lint
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with: { persist-credentials: false }
      - run: task lint

  typecheck:
    needs: plan
    if: fromJSON(needs.plan.outputs.plan).run.typecheck
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with: { persist-credentials: false }
      - run: task typecheck

  sqlmesh-lint:
    needs: plan
    if: fromJSON(needs.plan.outputs.plan).run.sqlmesh-lint
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with: { persist-credentials: false }
      - run: task check:sqlmesh

  staging-codegen-drift:
    needs: plan
    if: fromJSON(needs.plan.outputs.plan).run.staging-codegen-drift
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with: { persist-credentials: false }
      - run: task check:codegen

  soda-validate:
    needs: plan
    if: fromJSON(needs.plan.outputs.plan).run.soda-validate
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with: { persist-credentials: false }
      - run: task check:soda

  tests-core:
    needs: plan
    if: fromJSON(needs.plan.outputs.plan).run.tests-core
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with: { persist-credentials: false }
      - run: uv run pytest tests packages/databox

  tests-source:
    needs: plan
    if: fromJSON(needs.plan.outputs.plan).run.tests-source
    strategy:
      fail-fast: false
      matrix: ${{ fromJSON(needs.plan.outputs.plan).matrix.tests-source }}
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with: { persist-credentials: false }
      # A directory's name is the pull request's to choose, so it goes through a variable.
      - run: uv run pytest "packages/databox-sources/tests/$SOURCE"
        env:
          SOURCE: ${{ matrix.source }}

  result:
    name: CI result
    if: always()
    needs:
      - plan
      - workflows
      - source-layout-lint
      - schema-contract-gate
      - lint
      - typecheck
      - sqlmesh-lint
      - staging-codegen-drift
      - soda-validate
      - tests-core
      - tests-source
    runs-on: ubuntu-latest
    steps:
      - uses: org/ci-router@v1
        with:
          command: gate
          needs: ${{ toJSON(needs) }}
