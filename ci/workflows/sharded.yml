# Splits the suite over four jobs. Make the last job, perfgate, the required check.
# Copy this to .github/workflows/, and put in OWNER and the commit of a release of perfgate.
name: perfgate
on:
  pull_request:
    types: [opened, synchronize, reopened, labeled, unlabeled]
  merge_group:
  push:
    branches: [main]

concurrency:
  group: perfgate-${{ github.event.pull_request.number || github.sha }}
  cancel-in-progress: true

permissions:
  contents: read

jobs:
  shard:
    runs-on: ubuntu-latest
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2, 3, 4]
    steps:
      - uses: actions/checkout@v7
      - uses: OWNER/perfgate@COMMIT
        continue-on-error: true # The last job gives the verdict.
        with:
          shard: ${{ matrix.shard }}/${{ strategy.job-total }}
          policy-from: base
          accept-label: perfgate-accept
          json: ${{ runner.temp }}/shard-${{ matrix.shard }}.json
      - uses: actions/upload-artifact@v7
        with:
          name: perfgate-shard-${{ matrix.shard }}
          path: ${{ runner.temp }}/shard-${{ matrix.shard }}.json
          if-no-files-found: error
          overwrite: true

  perfgate:
    needs: shard
    if: always() # GitHub counts a required check that is skipped as passed.
    runs-on: ubuntu-latest
    permissions:
      pull-requests: write
    steps:
      - uses: actions/download-artifact@v8
        with:
          pattern: perfgate-shard-*
          merge-multiple: true
          path: ${{ runner.temp }}/shards
      - uses: OWNER/perfgate@COMMIT
        id: gate
        continue-on-error: ${{ github.event_name == 'push' }} # What is merged has been judged.
        with:
          reports: ${{ runner.temp }}/shards/*.json
      # For fork-comment.yml.
      - uses: actions/upload-artifact@v7
        if: ${{ !cancelled() && github.event.pull_request.head.repo.fork && steps.gate.outputs.json != '' }}
        with:
          name: perfgate-report
          path: ${{ steps.gate.outputs.json }}
          overwrite: true
