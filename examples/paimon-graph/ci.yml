name: CI

on:
  pull_request:
  push:
  workflow_dispatch:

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

  docs:
    needs: [plan, workflows]
    if: fromJSON(needs.plan.outputs.plan).run.docs
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with: { persist-credentials: false }
      - run: yarn --cwd docs install --frozen-lockfile && yarn --cwd docs build

  java:
    name: java (${{ matrix.id }}, JDK ${{ matrix.jdk }}, Scala ${{ matrix.scala }})
    needs: [plan, workflows]
    if: fromJSON(needs.plan.outputs.plan).run.java
    strategy:
      fail-fast: false
      matrix: ${{ fromJSON(needs.plan.outputs.plan).matrix.java }}
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with: { persist-credentials: false }
      - run: |
          home="JAVA_HOME_${JDK}_X64"
          JAVA_HOME="${!home}" tools/ci/run-java-tests.sh "$SUITE" "$SCALA" "$JDK"
        env:
          SUITE: ${{ matrix.id }}
          SCALA: ${{ matrix.scala }}
          JDK: ${{ matrix.jdk }}

  licensing:
    needs: [plan, workflows]
    if: fromJSON(needs.plan.outputs.plan).run.licensing
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with: { persist-credentials: false }
      - run: mvn --batch-mode apache-rat:check

  python:
    needs: [plan, workflows]
    if: fromJSON(needs.plan.outputs.plan).run.python
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with: { persist-credentials: false }
      - run: cd paimon-python && dev/lint-python.sh

  result:
    name: CI result
    if: always()
    needs: [plan, workflows, docs, java, licensing, python]
    runs-on: ubuntu-latest
    steps:
      - uses: org/ci-router@v1
        with:
          command: gate
          needs: ${{ toJSON(needs) }}
