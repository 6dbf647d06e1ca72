# Two jobs with filters of one name, a step that is skipped on one event, negations, and a filter for steps.
on: [push, pull_request]
jobs:
  first:
    runs-on: ubuntu-latest
    outputs:
      src: ${{ github.event_name == 'push' || steps.f.outputs.src }}
      prose: ${{ steps.f.outputs['the docs'] || 'true' }}
    steps:
      - id: f
        if: github.event_name != 'push'
        uses: dorny/paths-filter@v3
        with:
          filters: "{ src: 'app/**', the docs: 'docs/**' }"
  second:
    if: github.actor != 'dependabot[bot]'
    runs-on: ubuntu-latest
    outputs:
      src: ${{ steps.f.outputs.src }}
    steps:
      - id: f
        uses: dorny/paths-filter@v3
        with:
          predicate-quantifier: every
          filters: "src: ['lib/**', '!**/*.md']"
  app:
    needs: first
    if: needs.first.outputs.src == 'true'
    runs-on: ubuntu-latest
    steps: [{ run: make }]
  no-docs:
    needs: [first, second]
    if: needs.first.outputs.prose == 'false' && needs.second.outputs.src != 'true'
    runs-on: ubuntu-latest
    steps: [{ run: make }]
  survivor:
    needs: app
    if: ${{ !failure() && (needs.app.result == 'success' || needs.app.result == 'skipped') }}
    runs-on: ubuntu-latest
    steps: [{ run: make }]
  skipped-from-afar:
    needs: survivor
    runs-on: ubuntu-latest
    steps: [{ run: make }]
  instead:
    needs: app
    if: always() && needs.app.result == 'skipped'
    runs-on: ubuntu-latest
    steps: [{ run: make }]
  guarded:
    needs: first
    if: github.event_name == 'push' && fromJSON(vars.ONLY_ON_PUSH)
    runs-on: ubuntu-latest
    steps: [{ run: make }]
  for-steps:
    runs-on: ubuntu-latest
    steps:
      - { id: f, uses: dorny/paths-filter@v3, with: { filters: 'docs: docs/**' } }
      - { if: steps.f.outputs.docs == 'true', run: make docs }
