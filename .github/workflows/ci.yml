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

jobs:
  plan:
    runs-on: ubuntu-latest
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
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with: { persist-credentials: false }
      - run: .ci/run lint

  test:
    needs: plan
    if: fromJSON(needs.plan.outputs.plan).run.test
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with: { persist-credentials: false }
      - run: .ci/run test

  container:
    needs: plan
    if: fromJSON(needs.plan.outputs.plan).run.container
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with: { persist-credentials: false }
      - run: .ci/run container

  result:
    name: CI result
    if: always()
    needs: [plan, lint, test, container]
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with: { persist-credentials: false }
      - uses: ./
        with:
          command: gate
          needs: ${{ toJSON(needs) }}
