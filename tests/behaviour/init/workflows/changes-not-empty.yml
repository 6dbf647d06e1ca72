# A job runs when the list of true filters is not empty.
on: [pull_request]
jobs:
  detect:
    runs-on: ubuntu-latest
    outputs:
      app: ${{ steps.f.outputs.app }}
      any: ${{ steps.f.outputs.changes }}
    steps:
      - id: f
        uses: dorny/paths-filter@v3
        with:
          filters: "app: ['app/**']"
  image:
    needs: detect
    if: needs.detect.outputs.any != '[]'
    runs-on: ubuntu-latest
    steps: [{run: 'true'}]
