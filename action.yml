name: Mutabyte
description: Mutation testing for a Maven or Gradle project. In a pull request, it judges what changed.

inputs:
  command:
    description: run, or merge to join the shards that lie below report-dir
    default: run
  directory:
    description: The project's folder
    default: .
  since:
    description: Judge what changed since the merge base with this commit. Empty judges everything
    default: ${{ github.base_ref && format('origin/{0}', github.base_ref) || '' }}
  shard:
    description: K/N, from 1/N to N/N
    default: ""
  args:
    description: More arguments, one to a line, as in --min-score=80. No shell reads them
    default: ""
  report-dir:
    description: Where the reports go, from the project's folder
    default: mutabyte-report

runs:
  using: composite
  # Inputs reach scripts only as variables: an expression inside a script would be run as code.
  steps:
    - id: sources
      shell: bash
      run: '"$GITHUB_ACTION_PATH/recipes/github/action.sh" digest'
    - id: binary
      uses: actions/cache/restore@v4
      with:
        path: ${{ runner.temp }}/mutabyte/bin
        key: mutabyte-binary-${{ runner.os }}-${{ runner.arch }}-${{ steps.sources.outputs.digest }}
    - if: steps.binary.outputs.cache-hit != 'true'
      shell: bash
      run: '"$GITHUB_ACTION_PATH/recipes/github/action.sh" build'
    - if: steps.binary.outputs.cache-hit != 'true'
      uses: actions/cache/save@v4
      with:
        path: ${{ runner.temp }}/mutabyte/bin
        key: ${{ steps.binary.outputs.cache-primary-key }}

    - id: verdicts
      if: inputs.command == 'run'
      uses: actions/cache/restore@v4
      with:
        path: ${{ runner.temp }}/mutabyte/cache
        key: mutabyte-verdicts-${{ runner.os }}-${{ inputs.directory }}-${{ inputs.shard }}-of-${{ github.run_id }}-${{ github.run_attempt }}
        restore-keys: mutabyte-verdicts-${{ runner.os }}-${{ inputs.directory }}-${{ inputs.shard }}-of-
    - shell: bash
      run: '"$GITHUB_ACTION_PATH/recipes/github/action.sh" judge'
      env:
        MUTABYTE_COMMAND: ${{ inputs.command }}
        MUTABYTE_DIRECTORY: ${{ inputs.directory }}
        MUTABYTE_SINCE: ${{ inputs.since }}
        MUTABYTE_SHARD: ${{ inputs.shard }}
        MUTABYTE_ARGS: ${{ inputs.args }}
        MUTABYTE_REPORT_DIR: ${{ inputs.report-dir }}
    # A failed gate has verdicts worth keeping too.
    - if: always() && steps.verdicts.outcome == 'success'
      uses: actions/cache/save@v4
      with:
        path: ${{ runner.temp }}/mutabyte/cache
        key: ${{ steps.verdicts.outputs.cache-primary-key }}
