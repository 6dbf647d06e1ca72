# No filters: the jobs are adopted as they are.
on: [push, pull_request]
jobs:
  setup:
    runs-on: ubuntu-latest
    steps: [{ run: make setup }]
  lint:
    needs: setup
    runs-on: ubuntu-latest
    steps: [{ run: actionlint }]
  test:
    needs: setup
    runs-on: ubuntu-latest
    steps: [{ run: make test }]
  release:
    needs: test
    if: startsWith(github.ref, 'refs/tags/')
    runs-on: ubuntu-latest
    steps: [{ run: make release }]
