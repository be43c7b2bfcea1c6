#!/usr/bin/env bash
# The steps of action.yml.
set -euo pipefail
home=$RUNNER_TEMP/mutabyte

digest() {
    cd "$GITHUB_ACTION_PATH"
    local digest
    digest=$(find Cargo.toml Cargo.lock build.rs src java-agent plugins -type f | LC_ALL=C sort |
        git hash-object --stdin-paths | git hash-object --stdin)
    # A binary needs the C library of the image that built it.
    echo "digest=${ImageOS:-}-$digest" >>"$GITHUB_OUTPUT"
}

build() {
    cd "$GITHUB_ACTION_PATH"
    # The project's JDK may be too old to compile the agent. GitHub's images name the others that they have.
    JAVA_HOME=${JAVA_HOME_25_X64:-${JAVA_HOME:-}} cargo install --locked --force --path . --root "$home" --target-dir "$home/target"
}

judge() {
    cd -- "$MUTABYTE_DIRECTORY"
    local arguments=("--report-dir=$MUTABYTE_REPORT_DIR") line status=0
    case $MUTABYTE_COMMAND in
    run)
        arguments+=("--cache-dir=$home/cache")
        [[ -z $MUTABYTE_SINCE ]] || arguments+=("--since=$MUTABYTE_SINCE")
        [[ -z $MUTABYTE_SHARD ]] || arguments+=("--shard=$MUTABYTE_SHARD")
        ;;
    merge) ;;
    *)
        echo "::error::The input command takes run or merge."
        exit 2
        ;;
    esac
    # The merge speaks for the shards.
    [[ $MUTABYTE_COMMAND == run && -n $MUTABYTE_SHARD ]] || arguments+=("--format=html,json,markdown,github")
    while read -r line; do
        [[ -z $line ]] || arguments+=("$line")
    done <<<"${MUTABYTE_ARGS//$'\r'/}"

    local summary=$MUTABYTE_REPORT_DIR/summary.md
    rm -f -- "$summary"
    "$home/bin/mutabyte" "$MUTABYTE_COMMAND" "${arguments[@]}" || status=$?
    [[ ! -f $summary ]] || cat -- "$summary" >>"$GITHUB_STEP_SUMMARY"
    exit "$status"
}

"$1"
