# An aggregator with a deployment after it, guards on the event, and a job that may fail.
name: CI
on:
  push:
    branches: [main]
  pull_request:
    types: [opened, synchronize, reopened, ready_for_review]
  merge_group:

permissions: {}

jobs:
  changes:
    name: What changed
    runs-on: ubuntu-slim
    permissions:
      pull-requests: read
    outputs:
      app: ${{ steps.filter.outputs.app }}
      docs: ${{ steps.filter.outputs.docs }}
    steps:
      - uses: actions/checkout@v7

      - uses: dorny/paths-filter@0123456789abcdef0123456789abcdef01234567 # v4.0.1
        id: filter
        with:
          filters: |
            app:
              - 'app/**' # the product
              # The app links
              # all of these.
              - 'lib/**'
            docs: 'docs/**'

  lint:
    runs-on: ubuntu-latest
    steps:
      - run: make lint

  # Slow, so drafts do without it.
  test:
    needs: changes
    if: >-
      needs.changes.outputs.app == 'true' &&
      !github.event.pull_request.draft
    runs-on: ubuntu-latest
    steps:
      - run: make test

  coverage:
    needs:
      - test # for its reports
    runs-on: ubuntu-latest
    steps:
      - run: make coverage

  nightly:
    needs: [changes]
    if: ${{ needs.changes.outputs.app == 'true' || github.event_name == 'push' }}
    runs-on: ubuntu-latest
    steps:
      - run: make nightly

  site:
    needs: changes
    if: needs.changes.outputs.docs == 'true' && vars.SITE == 'true'
    runs-on: ubuntu-latest
    steps:
      - run: make site

  all-green:
    name: All green
    if: always()
    needs: [lint, coverage, nightly]
    runs-on: ubuntu-latest
    steps:
      - uses: re-actors/alls-green@release/v1
        with:
          allowed-failures: nightly
          allowed-skips: coverage, nightly
          jobs: ${{ toJSON(needs) }}

  deploy:
    needs: all-green
    if: github.ref == 'refs/heads/main'
    environment: production
    runs-on: ubuntu-latest
    steps:
      - run: make deploy
