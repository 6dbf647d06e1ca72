# A job asks for another's result.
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
  unit:
    needs: detect
    if: needs.detect.outputs.app == 'true'
    runs-on: ubuntu-latest
    steps: [{run: 'true'}]
  package:
    needs: unit
    if: ${{ !cancelled() && needs.unit.result == 'success' }}
    runs-on: ubuntu-latest
    steps: [{run: 'true'}]
