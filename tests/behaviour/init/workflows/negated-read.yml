# A condition that must stay in the workflow is false when a filter is true, as all are in a full run.
on: pull_request
jobs:
  changes:
    runs-on: ubuntu-latest
    outputs:
      docs: ${{ steps.f.outputs.docs }}
    steps:
      - { id: f, uses: dorny/paths-filter@v3, with: { filters: 'docs: docs/**' } }
  test:
    needs: changes
    if: needs.changes.outputs.docs != 'true' || vars.ALWAYS == 'yes'
    runs-on: ubuntu-latest
    steps: [{ run: make test }]
