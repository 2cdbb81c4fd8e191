# Apart from the main action, because a runner downloads every action that a composite one names,
# even in a step that is skipped. This way only a job that needs the cache needs the network.
name: perfgate's cache
description: Restores or saves a build of perfgate.
inputs:
  operation:
    description: restore or save.
    required: true
  key:
    description: The cache key.
    required: true
  path:
    description: The folder that perfgate is installed in.
    required: true
runs:
  using: composite
  steps:
    - if: inputs.operation == 'restore'
      uses: actions/cache/restore@v4
      with:
        key: ${{ inputs.key }}
        path: ${{ inputs.path }}
    - if: inputs.operation == 'save'
      uses: actions/cache/save@v4
      with:
        key: ${{ inputs.key }}
        path: ${{ inputs.path }}
