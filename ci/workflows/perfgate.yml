# Copy this to .github/workflows/, and put in OWNER and the commit of a release of perfgate.
name: perfgate
on:
  pull_request:
    types: [opened, synchronize, reopened, labeled, unlabeled]
  merge_group:
  # Also caches the build that pull requests will have as their base.
  push:
    branches: [main]

concurrency:
  group: perfgate-${{ github.event.pull_request.number || github.sha }}
  cancel-in-progress: true

permissions:
  contents: read
  pull-requests: write # For the comment; leave it out if the job summary is enough.

jobs:
  perfgate:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v7
      - uses: OWNER/perfgate@COMMIT
        id: gate
        continue-on-error: ${{ github.event_name == 'push' }} # What is merged has been judged.
        with:
          policy-from: base
          accept-label: perfgate-accept
      # For fork-comment.yml.
      - uses: actions/upload-artifact@v7
        if: ${{ !cancelled() && github.event.pull_request.head.repo.fork && steps.gate.outputs.json != '' }}
        with:
          name: perfgate-report
          path: ${{ steps.gate.outputs.json }}
          overwrite: true
