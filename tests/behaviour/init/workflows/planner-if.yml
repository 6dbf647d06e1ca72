# The job with the filters is skipped on a schedule, and another then runs.
on: {pull_request: {}, schedule: [{cron: '0 3 * * *'}]}
jobs:
  detect:
    runs-on: ubuntu-latest
    if: github.event_name != 'schedule'
    outputs:
      app: ${{ steps.f.outputs.app }}
    steps:
      - id: f
        uses: dorny/paths-filter@v3
        with:
          filters: "app: ['app/**']"
  unit:
    needs: detect
    if: ${{ !cancelled() && needs.detect.outputs.app != 'false' }}
    runs-on: ubuntu-latest
    steps: [{run: 'true'}]
