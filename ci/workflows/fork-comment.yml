# A fork's run cannot comment, so this one does it afterwards, with a token that can.
# It checks out and runs nothing of the fork's. The report is only read, and shown as text.
# Copy this to .github/workflows/, and put in OWNER and the commit of a release of perfgate.
name: perfgate comment
on:
  workflow_run:
    workflows: [perfgate]
    types: [completed]

permissions:
  actions: read
  pull-requests: write

jobs:
  comment:
    if: >-
      github.event.workflow_run.event == 'pull_request' && github.event.workflow_run.conclusion != 'cancelled' &&
      github.event.workflow_run.head_repository.full_name != github.repository
    runs-on: ubuntu-latest
    steps:
      - uses: actions/download-artifact@v8
        with:
          name: perfgate-report
          run-id: ${{ github.event.workflow_run.id }}
          github-token: ${{ github.token }}
          path: ${{ runner.temp }}/untrusted
      - uses: OWNER/perfgate@COMMIT
        continue-on-error: true # The fork's own run is the check.
        with:
          reports: ${{ runner.temp }}/untrusted/perfgate.json
          comment-key: perfgate
