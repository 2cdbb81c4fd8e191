# Copy this to .github/workflows/, and put in OWNER and a commit of perfgate.
name: perfgate
on:
  pull_request:
  merge_group:
  # Also fills the cache that every pull request can take the perfgate program from.
  push:
    branches: [main]

permissions:
  contents: read
  pull-requests: write # For the comment; leave it out if the job summary is enough.

jobs:
  perfgate:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: OWNER/perfgate@COMMIT
