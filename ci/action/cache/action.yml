# Apart from the main action, because a runner downloads every action that a composite one names,
# even in a step that is skipped. This way only a job that needs the cache needs the network.
name: perfgate's cache
description: Restores or saves a build of perfgate, or the builds of the project.
inputs:
  operation:
    description: restore or save.
    required: true
  key:
    description: The cache key.
    required: true
  path:
    description: The file or folder.
    required: true
  restore-keys:
    description: The start of other keys that will do.
outputs:
  found:
    description: The key that was restored.
    value: ${{ steps.restore.outputs.cache-matched-key }}
# A repository that requires actions to be pinned by commit requires that of these too.
runs:
  using: composite
  steps:
    - if: inputs.operation == 'restore'
      id: restore
      uses: actions/cache/restore@27d5ce7f107fe9357f9df03efb73ab90386fccae # v5.0.5
      with:
        restore-keys: ${{ inputs.restore-keys }}
        key: ${{ inputs.key }}
        path: ${{ inputs.path }}
    - if: inputs.operation == 'save'
      uses: actions/cache/save@27d5ce7f107fe9357f9df03efb73ab90386fccae # v5.0.5
      with:
        key: ${{ inputs.key }}
        path: ${{ inputs.path }}
