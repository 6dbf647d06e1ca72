# The job with the filters waits for another.
on: [pull_request]
jobs:
  detect:
    runs-on: ubuntu-latest
    needs: prepare
    outputs:
      app: ${{ steps.f.outputs.app }}
    steps:
      - id: f
        uses: dorny/paths-filter@v3
        with:
          filters: "app: ['app/**']"
  prepare:
    runs-on: ubuntu-latest
    steps: [{run: 'true'}]
  unit:
    needs: detect
    if: needs.detect.outputs.app == 'true'
    runs-on: ubuntu-latest
    steps: [{run: 'true'}]
