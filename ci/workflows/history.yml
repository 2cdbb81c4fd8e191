# Keeps the history of the main line between runs, on the branch perfgate-history.
# Copy this to .github/workflows/, and put in OWNER and the commit of a release of perfgate.
name: perfgate history
on:
  push:
    branches: [main]

permissions:
  contents: write

jobs:
  history:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v7
        with:
          fetch-depth: 0
          persist-credentials: false # The benchmarks need no token that can push.
      - uses: OWNER/perfgate@COMMIT
        id: gate
        with:
          history: ${{ runner.temp }}/new.db
          pool: github-hosted
      # A cache would be evicted, and an artifact would expire. If another run pushes first, this
      # one merges again.
      - name: Keep the history
        if: ${{ !cancelled() && steps.gate.outputs.program != '' }}
        env:
          PERFGATE: ${{ steps.gate.outputs.program }}
          REMOTE: ${{ github.server_url }}/${{ github.repository }}
          GH_TOKEN: ${{ github.token }}
          GH_ENTERPRISE_TOKEN: ${{ github.token }} # What gh reads for an Enterprise Server.
        run: |
          cd "$(mktemp -d)"
          git init -q
          git config credential.helper '!gh auth git-credential'
          git config user.name perfgate
          git config user.email perfgate@example.invalid
          for _ in 1 2 3 4 5; do
            if git fetch -q --depth 1 "$REMOTE" perfgate-history; then git reset -q --hard FETCH_HEAD; fi
            "$PERFGATE" history merge "$RUNNER_TEMP/new.db" --history history.db
            "$PERFGATE" history --history history.db --html index.html
            git add history.db index.html
            git commit -q --allow-empty -m "Measure $GITHUB_SHA"
            if git push -q "$REMOTE" HEAD:refs/heads/perfgate-history; then exit 0; fi
          done
          exit 1
