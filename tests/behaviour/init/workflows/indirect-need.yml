# A job reads an output of a job that it does not need, and so never runs.
on: [pull_request]
jobs:
  detect:
    runs-on: ubuntu-latest
    outputs:
      app: ${{ steps.f.outputs.app }}
    steps:
      - id: f
        uses: dorny/paths-filter@v3
        with:
          filters: "app: ['app/**']"
  setup:
    needs: detect
    runs-on: ubuntu-latest
    steps: [{run: 'true'}]
  unit:
    needs: setup
    if: needs.detect.outputs.app == 'true'
    runs-on: ubuntu-latest
    steps: [{run: 'true'}]
