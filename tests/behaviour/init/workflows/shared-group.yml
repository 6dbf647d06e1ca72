# Pushes share a concurrency group, and the two events share their paths through an anchor.
on:
  push:
    branches: [main]
    paths: &paths
      - 'app/**'
      - '!app/**/*.md'
      - 'lib/**/*.rs'
  pull_request:
    paths: *paths
concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true
jobs:
  test:
    if: "!contains(github.event.pull_request.labels.*.name, 'skip')"
    runs-on: ubuntu-latest
    steps: [{ run: make test }]
  status:
    needs: test
    if: always()
    runs-on: ubuntu-latest
    steps:
      - run: ${{ contains(needs.*.result, 'failure') && 'false' || 'true' }}
