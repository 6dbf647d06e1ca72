# A job asks for a filter and for a script's output.
on: [push]
jobs:
  detect:
    runs-on: ubuntu-latest
    outputs:
      app: ${{ steps.f.outputs.app }}
      ready: ${{ steps.s.outputs.ready }}
    steps:
      - id: f
        uses: dorny/paths-filter@v3
        with:
          filters: "app: ['app/**']"
      - {id: s, run: ./is-ready.sh}
  publish:
    needs: detect
    if: needs.detect.outputs.app == 'true' && needs.detect.outputs.ready == 'yes'
    runs-on: ubuntu-latest
    steps: [{run: 'true'}]
