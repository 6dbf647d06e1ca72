# tj-actions/changed-files, with each way of giving patterns, and a script as the aggregator.
on: [pull_request, workflow_dispatch]
jobs:
  files:
    runs-on: ubuntu-latest
    outputs:
      code: ${{ steps.code.outputs.any_modified }}
      prose-only: ${{ steps.prose.outputs.only_changed == 'true' }}
      app: ${{ steps.keyed.outputs.app_any_changed }}
      app-only: ${{ steps.keyed.outputs.app_only_modified }}
      libs: ${{ steps.keyed.outputs.lib_all_changed_files }}
    steps:
      - uses: actions/checkout@v7
      - id: code
        uses: tj-actions/changed-files@v47
        with:
          files_ignore: |
            docs/
            **/*.md
      - id: prose
        uses: tj-actions/changed-files@v47
        with:
          files: |
            docs/**
            **.md
      - id: keyed
        uses: tj-actions/changed-files@v47
        with:
          files_yaml: |
            app:
              - app/**
              - '!app/**/*.md'
              - '**.html'
              - app/keep.md
            lib: lib/**
  build:
    needs: files
    if: needs.files.outputs.code == 'true'
    runs-on: ubuntu-latest
    steps:
      - if: needs.files.outputs.code == 'true'
        run: make
  test:
    needs: files
    if: needs.files.outputs.prose-only != 'true'
    runs-on: ubuntu-latest
    steps: [{ run: make test }]
  app:
    needs: files
    if: fromJSON(needs.files.outputs.app) || needs.files.outputs.libs != ''
    runs-on: ubuntu-latest
    steps: [{ run: make app }]
  rest:
    needs: files
    if: needs.files.outputs.app-only == 'false'
    runs-on: ubuntu-latest
    steps: [{ run: make rest }]
  done:
    needs: [build, test, app, rest]
    if: ${{ !cancelled() }}
    runs-on: ubuntu-latest
    steps:
      - run: |
          if [[ "${{ contains(needs.*.result, 'failure') }}" == "true" ]]; then
            echo "Something failed; see above" >&2
            exit 1
          fi
