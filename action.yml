name: coact
description: Runs web agents, fails on a regression from the base branch, and comments on the pull request.

inputs:
  config:
    description: A config file with the tasks, agents and model.
  args:
    description: Further arguments of `coact run`, split at white space.
  shard:
    description: Play only this part, as 1/4, and leave the gate to a job with `merge`.
  merge:
    description: Play nothing, and merge the shards of earlier jobs.
    default: "false"
  baseline:
    description: A run folder to compare with. By default, on a pull request, the base branch's last run that passed.
  margin:
    description: The drop in percentage points that passes.
  min-success:
    description: Also fail below this success rate, in percent.
  max-drop:
    description: Also fail if the rate fell by more percentage points than this.
  max-cost-increase:
    description: Also fail if an episode's mean cost rose by more percent than this.
  shared-tasks:
    description: Whether to compare only the tasks that both runs have alike, as when a pull request adds some.
    default: "false"
  comment:
    description: Whether to comment on the pull request.
    default: "true"
  name:
    description: The name of the artifact that holds the run folder.
    default: results
  out:
    description: Where the run folder is written.
    default: runs/ci
  wheel:
    description: A wheel of coact, as a path or an address. By default that of this version's release, or one built from source.
  token:
    description: For the baseline, the comment and the release's wheel.
    default: ${{ github.token }}

runs:
  using: composite
  steps:
    - id: source
      if: ${{ !inputs.wheel }}
      shell: bash
      # Read before any other action is used, which could change them.
      env:
        ACTION_REF: ${{ github.action_ref }}
        ACTION_REPOSITORY: ${{ github.action_repository }}
      run: '"$GITHUB_ACTION_PATH/scripts/action" identify'
    - if: ${{ !inputs.wheel }}
      uses: actions/cache@v6
      with:
        path: ${{ runner.temp }}/coact/wheels
        key: coact-${{ runner.os }}-${{ runner.arch }}-${{ steps.source.outputs.key }}
    - name: Install coact
      shell: bash
      env:
        WHEEL: ${{ inputs.wheel }}
        ACTION_REF: ${{ steps.source.outputs.ref }}
        ACTION_REPOSITORY: ${{ steps.source.outputs.repository }}
        GH_TOKEN: ${{ inputs.token }}
      run: '"$GITHUB_ACTION_PATH/scripts/action" install'
    - if: inputs.merge == 'true'
      uses: actions/download-artifact@v8
      with:
        pattern: ${{ inputs.name }}-shard-*
        path: ${{ runner.temp }}/coact/shards/${{ inputs.name }}
    - id: baseline
      name: Find the baseline
      shell: bash
      env:
        BASELINE: ${{ inputs.baseline }}
        NAME: ${{ inputs.name }}
        PULL_REQUEST: ${{ github.event.pull_request.number }}
        GH_REPO: ${{ github.repository }}
        GH_TOKEN: ${{ inputs.token }}
      run: '"$GITHUB_ACTION_PATH/scripts/action" baseline'
    # No token here: this step runs the agents.
    - id: play
      name: Run
      shell: bash
      env:
        BASELINE: ${{ steps.baseline.outputs.folder }}
        MARGIN: ${{ inputs.margin }}
        CONFIG: ${{ inputs.config }}
        ARGS: ${{ inputs.args }}
        SHARD: ${{ inputs.shard }}
        MERGE: ${{ inputs.merge }}
        NAME: ${{ inputs.name }}
        OUT: ${{ inputs.out }}
        PULL_REQUEST: ${{ github.event.pull_request.number }}
        NO_SECRETS: >-
          ${{ github.event_name == 'pull_request' &&
          (github.event.pull_request.head.repo.full_name != github.repository || github.actor == 'dependabot[bot]') }}
      run: '"$GITHUB_ACTION_PATH/scripts/action" play'
    - if: ${{ !cancelled() && steps.play.outputs.artifact }}
      uses: actions/upload-artifact@v7
      with:
        name: ${{ steps.play.outputs.artifact }}
        path: ${{ inputs.out }}
        overwrite: true
    - name: Gate and comment
      if: ${{ !inputs.shard && steps.play.outputs.artifact }}
      shell: bash
      env:
        BASELINE: ${{ steps.baseline.outputs.folder }}
        MARGIN: ${{ inputs.margin }}
        MIN_SUCCESS: ${{ inputs.min-success }}
        MAX_DROP: ${{ inputs.max-drop }}
        MAX_COST_INCREASE: ${{ inputs.max-cost-increase }}
        SHARED_TASKS: ${{ inputs.shared-tasks }}
        COMMENT: ${{ inputs.comment }}
        NAME: ${{ inputs.name }}
        OUT: ${{ inputs.out }}
        PULL_REQUEST: ${{ github.event.pull_request.number }}
        GH_REPO: ${{ github.repository }}
        GH_TOKEN: ${{ inputs.token }}
      run: '"$GITHUB_ACTION_PATH/scripts/action" gate'
