name: perfgate
description: Fails the job if the change made the program slower or bigger.
branding:
  icon: activity
  color: green

inputs:
  base:
    description: "The base revision, or A...B. By default the event decides."
  head:
    description: "The head revision. Needs `base`."
  working-directory:
    description: "Where to run, in the repository."
    default: "."
  binary:
    description: "A perfgate program to use, in place of the release."
  github-cache:
    description: "Whether to use GitHub's cache at all. By default it is used, except under act."
  cache-builds:
    description: "`false` keeps the project's builds out of GitHub's cache."
    default: "true"
  shard:
    description: "`K/N` measures the Kth of N parts of the suite, and leaves no comment."
  reports:
    description: "Measure nothing, and give the verdict of these JSON reports. One glob a line."
  config:
    description: "Use this file in place of the nearest perfgate.toml."
  policy:
    description: "A built-in policy or a file, in place of the one that the project extends."
  policy-from:
    description: "Whose policy to enforce, `base` or `head`. For a pull request whose base has a config, the default is `base`."
  threshold:
    description: "How much worse is a regression, such as 5%. Overrides every rule."
  filter:
    description: "Only benchmarks with such a name. One glob a line."
  exclude:
    description: "Leave out benchmarks with such a name. One glob a line."
  accept:
    description: "Let these benchmarks regress. One glob a line."
  accept-label:
    description: "A pull request's label of this name accepts every slowdown, and `NAME: GLOB` accepts those."
  measure-all:
    description: "`true` also measures what the change cannot have affected."
    default: "false"
  jobs:
    description: "The most cores to measure on at once."
  build:
    description: "Build with this command, in place of the config's."
  run:
    description: "Time these commands, in place of the config's benchmarks. One a line."
  format:
    description: "Read figures in this format from what `run` prints."
  instructions:
    description: "`true` also counts instructions."
    default: "false"
  explain:
    description: "`true` profiles each benchmark that regressed. It needs perf or valgrind."
    default: "false"
  resume:
    description: "`true` keeps the Slurm jobs and results of a run that was killed."
    default: "false"
  anchor:
    description: "A pinned commit, such as the last release, to measure against too."
  anchor-threshold:
    description: "How much worse than the anchor is a regression."
  history:
    description: "An SQLite file to store the run in."
  type:
    description: "`rolling` or `private`. The default is rolling for a push to the default branch."
  pool:
    description: "A name for this kind of machine, for the history."
  branch:
    description: "The branch, for the history."
  label:
    description: "`KEY=VALUE` pairs for the history, one a line."
  budget:
    description: "Time for measuring the whole suite, such as 5m."
  timeout:
    description: "Time for one launch of a benchmark."
  seed:
    description: "Fixes the order of the runs."
  cache-dir:
    description: "Keep the project's builds here."
  cache-size:
    description: "Remove the oldest builds beyond this size."
  pass-env:
    description: "Tokens that builds and benchmarks may see. One variable's name a line."
  json:
    description: "Where the JSON report goes. By default, like the others, in the runner's temporary folder."
  junit:
    description: "Where the JUnit report goes."
  markdown:
    description: "Where the Markdown report goes."
  html:
    description: "Where the HTML report goes."
  dry-run:
    description: "`true` says what would be compared, and stops."
    default: "false"
  quiet:
    description: "`true` shows no progress."
    default: "false"
  verbose:
    description: "`true` also shows each side's statistics, cache keys and folders."
    default: "false"
  comment:
    description: "`false` leaves no comment on the pull request."
    default: "true"
  comment-key:
    description: "Each key has a comment of its own. Give one to each job of a matrix."
    default: "${{ github.job }}"
  token:
    description: "For the comment alone. It needs `pull-requests: write`."
    default: "${{ github.token }}"

outputs:
  program:
    description: The path of perfgate, for later steps.
    value: ${{ steps.locate.outputs.program }}
  verdict:
    description: pass, fail, inconclusive or error.
    value: ${{ steps.compare.outputs.verdict }}
  regressions:
    description: How many results regressed and fail the gate.
    value: ${{ steps.compare.outputs.regressions }}
  json:
    description: The path of the JSON report.
    value: ${{ steps.compare.outputs.json }}
  junit:
    description: The path of the JUnit report.
    value: ${{ steps.compare.outputs.junit }}
  markdown:
    description: The path of the Markdown report.
    value: ${{ steps.compare.outputs.markdown }}
  html:
    description: The path of the HTML report.
    value: ${{ steps.compare.outputs.html }}

# Inputs reach the scripts through `env` alone: an expression in `run` would be pasted in as code.
runs:
  using: composite
  steps:
    - name: Look for perfgate
      id: locate
      shell: bash
      run: '"$GITHUB_ACTION_PATH/ci/action/locate"'
      env:
        ACTION_REPOSITORY: ${{ github.action_repository }}
        INPUT_BINARY: ${{ inputs.binary }}
        INPUT_GITHUB_CACHE: ${{ inputs.github-cache }}

    - name: Restore perfgate
      if: steps.locate.outputs.use-cache == 'true'
      uses: ./.perfgate-cache-action
      with:
        operation: restore
        key: ${{ steps.locate.outputs.key }}
        path: ${{ steps.locate.outputs.prefix }}

    - name: Build perfgate
      id: install
      if: steps.locate.outputs.prefix != ''
      shell: bash
      run: '"$GITHUB_ACTION_PATH/ci/action/install"'
      env:
        PREFIX: ${{ steps.locate.outputs.prefix }}

    - name: Save perfgate
      if: steps.locate.outputs.use-cache == 'true' && steps.install.outputs.built == 'true'
      uses: ./.perfgate-cache-action
      with:
        operation: save
        key: ${{ steps.locate.outputs.key }}
        path: ${{ steps.locate.outputs.prefix }}

    - name: Tidy up
      if: always() && steps.locate.outputs.use-cache == 'true'
      shell: bash
      run: rm -rf "$GITHUB_WORKSPACE/.perfgate-cache-action"

    - name: Name the project's builds
      id: builds
      if: inputs.reports == '' && inputs.dry-run != 'true'
      shell: bash
      run: '"$GITHUB_ACTION_PATH/ci/action/builds" plan'
      env:
        INPUT_GITHUB_CACHE: ${{ inputs.github-cache }}
        INPUT_CACHE_BUILDS: ${{ inputs.cache-builds }}
        INPUT_CACHE_DIR: ${{ inputs.cache-dir }}
        INPUT_WORKING_DIRECTORY: ${{ inputs.working-directory }}
        JOB: ${{ inputs.comment-key }} ${{ inputs.config }} ${{ inputs.shard }}
        BASE: ${{ github.event.pull_request.base.sha || github.event.merge_group.base_sha || github.event.before }}

    - name: Restore the project's builds
      id: restored
      if: steps.builds.outputs.key != ''
      uses: ./.perfgate-cache-action
      with:
        operation: restore
        key: ${{ steps.builds.outputs.key }}
        restore-keys: ${{ steps.builds.outputs.family }}
        path: ${{ steps.builds.outputs.archive }}

    - name: Unpack the project's builds
      if: steps.builds.outputs.key != ''
      shell: bash
      run: '"$GITHUB_ACTION_PATH/ci/action/builds" unpack'
      env:
        FOLDER: ${{ steps.builds.outputs.folder }}

    # A runner that cancels signals only the step's shell, so perfgate takes its place.
    - name: Compare
      id: compare
      shell: bash
      run: 'exec "$GITHUB_ACTION_PATH/ci/action/compare"'
      env:
        INPUT_REPORTS: ${{ inputs.reports }}
        INPUT_SHARD: ${{ inputs.shard }}
        INPUT_EXCLUDE: ${{ inputs.exclude }}
        INPUT_ACCEPT_LABEL: ${{ inputs.accept-label }}
        INPUT_MEASURE_ALL: ${{ inputs.measure-all }}
        INPUT_JOBS: ${{ inputs.jobs }}
        INPUT_PROGRAM: ${{ steps.locate.outputs.program }}
        INPUT_BASE: ${{ inputs.base }}
        INPUT_HEAD: ${{ inputs.head }}
        INPUT_WORKING_DIRECTORY: ${{ inputs.working-directory }}
        INPUT_CONFIG: ${{ inputs.config }}
        INPUT_POLICY: ${{ inputs.policy }}
        INPUT_POLICY_FROM: ${{ inputs.policy-from }}
        INPUT_THRESHOLD: ${{ inputs.threshold }}
        INPUT_FILTER: ${{ inputs.filter }}
        INPUT_ACCEPT: ${{ inputs.accept }}
        INPUT_BUILD: ${{ inputs.build }}
        INPUT_RUN: ${{ inputs.run }}
        INPUT_FORMAT: ${{ inputs.format }}
        INPUT_INSTRUCTIONS: ${{ inputs.instructions }}
        INPUT_EXPLAIN: ${{ inputs.explain }}
        INPUT_RESUME: ${{ inputs.resume }}
        INPUT_ANCHOR: ${{ inputs.anchor }}
        INPUT_ANCHOR_THRESHOLD: ${{ inputs.anchor-threshold }}
        INPUT_HISTORY: ${{ inputs.history }}
        INPUT_TYPE: ${{ inputs.type }}
        INPUT_POOL: ${{ inputs.pool }}
        INPUT_BRANCH: ${{ inputs.branch }}
        INPUT_LABEL: ${{ inputs.label }}
        INPUT_BUDGET: ${{ inputs.budget }}
        INPUT_TIMEOUT: ${{ inputs.timeout }}
        INPUT_SEED: ${{ inputs.seed }}
        INPUT_CACHE_DIR: ${{ inputs.cache-dir }}
        INPUT_CACHE_SIZE: ${{ inputs.cache-size }}
        INPUT_PASS_ENV: ${{ inputs.pass-env }}
        INPUT_JSON: ${{ inputs.json }}
        INPUT_JUNIT: ${{ inputs.junit }}
        INPUT_MARKDOWN: ${{ inputs.markdown }}
        INPUT_HTML: ${{ inputs.html }}
        INPUT_DRY_RUN: ${{ inputs.dry-run }}
        INPUT_QUIET: ${{ inputs.quiet }}
        INPUT_VERBOSE: ${{ inputs.verbose }}

    - name: Comment
      if: >-
        !cancelled() && inputs.comment == 'true' && steps.compare.outputs.json != '' && inputs.shard == '' &&
        (startsWith(github.event_name, 'pull_request') || (github.event_name == 'workflow_run' && inputs.reports != ''))
      shell: bash
      run: '"$GITHUB_ACTION_PATH/ci/action/comment" || echo "::notice title=perfgate::No comment was left; the report is in the summary."'
      env:
        PROGRAM: ${{ steps.locate.outputs.program }}
        REPORT: ${{ steps.compare.outputs.json }}
        KEY: ${{ inputs.comment-key }}
        NUMBER: ${{ github.event.pull_request.number || github.event.number }}
        TOKEN: ${{ inputs.token }}

    - name: Pack the project's builds
      id: pack
      if: >-
        !cancelled() && steps.builds.outputs.key != '' &&
        steps.restored.outputs.found != steps.builds.outputs.next-key
      shell: bash
      run: '"$GITHUB_ACTION_PATH/ci/action/builds" pack || echo "The builds could not be kept."'
      env:
        FOLDER: ${{ steps.builds.outputs.folder }}

    - name: Save the project's builds
      if: "!cancelled() && steps.pack.outputs.packed == 'true'"
      uses: ./.perfgate-cache-action
      with:
        operation: save
        key: ${{ steps.builds.outputs.next-key }}
        path: ${{ steps.builds.outputs.archive }}

    - name: Tidy up again
      if: always() && steps.builds.outputs.key != ''
      shell: bash
      run: rm -rf "$GITHUB_WORKSPACE/.perfgate-cache-action" "$RUNNER_TEMP"/perfgate-builds.tar*
