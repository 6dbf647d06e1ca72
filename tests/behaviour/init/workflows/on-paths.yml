# `paths` and `paths-ignore`, which differ by event, with GitHub's own wildcards.
on:
    push:
        branches: [main, master]
        paths-ignore:
        - '**.md'
        - '!app/keep.md'
    pull_request:
        paths:
        - 'app/**'
        - '!app/**.md'
        - 'app/keeps?.md'
        - 'li**.rs'
    merge_group:
    schedule:
    - cron: '0 3 * * *'

permissions:
    checks: write

jobs:
    build:
        runs-on: ubuntu-latest
        steps:
        - run: make

    publish:
        needs: build
        if: github.event_name == 'push' || github.event_name == 'schedule'
        runs-on: ubuntu-latest
        steps:
        - run: make publish

    report:
        needs: [build, publish]
        if: always()
        runs-on: ubuntu-latest
        steps:
        - run: ./report '${{ needs.build.result }}'
