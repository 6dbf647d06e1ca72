# A matrix, a script and a step read the filters' outputs, and must see what they saw.
on: pull_request
jobs:
  changes:
    runs-on: ubuntu-latest
    outputs:
      parts: ${{ steps.f.outputs.changes }}
      files: ${{ steps.f.outputs.app_files }}
      either: ${{ steps.compose.outputs.either }}
    steps:
      - uses: actions/checkout@v7
      - id: f
        uses: dorny/paths-filter@v3
        with:
          list-files: json
          filters: |
            app: [added|modified: 'app/**']
            lib: lib/**
      - id: compose
        run: echo "either=${{ steps.f.outputs.app == 'true' || steps.f.outputs.lib_count > 0 }}" >> "$GITHUB_OUTPUT"
  each:
    needs: changes
    if: needs.changes.outputs.parts != '[]' && needs.changes.outputs.parts != ''
    strategy:
      matrix:
        part: ${{ fromJSON(needs.changes.outputs.parts) }}
    runs-on: ubuntu-latest
    steps: [{ run: make }]
  lint:
    needs: changes
    if: contains(fromJSON(needs.changes.outputs.parts), 'app')
    runs-on: ubuntu-latest
    steps: [{ run: 'lint ${{ needs.changes.outputs.files }}' }]
  both:
    needs: changes
    if: needs.changes.outputs.either == 'true'
    runs-on: ubuntu-latest
    steps: [{ run: make }]
  after-both:
    needs: both
    runs-on: ubuntu-latest
    steps: [{ run: make }]
