# The image needs mutabyte, git and the project's build tool. Settings and gates go in mutabyte.toml.
mutabyte-shard:
  parallel: 4
  variables:
    GIT_DEPTH: "0"
  script:
    # CI_NODE_INDEX counts from 1. In a merge request, only what changed is judged.
    - >-
      mutabyte run --report-dir mutabyte-report --cache-dir .mutabyte-cache
      --shard "$CI_NODE_INDEX/$CI_NODE_TOTAL"
      ${CI_MERGE_REQUEST_DIFF_BASE_SHA:+--since "${CI_MERGE_REQUEST_TARGET_BRANCH_SHA:-$CI_MERGE_REQUEST_DIFF_BASE_SHA}"}
  # Mutants that could not be judged are for the merge to report.
  allow_failure:
    exit_codes: 4
  cache:
    key: mutabyte-$CI_NODE_INDEX-of-$CI_NODE_TOTAL
    paths: [.mutabyte-cache]
    when: always
  artifacts:
    when: always
    paths: [mutabyte-report/shard-*]

mutabyte:
  needs: [mutabyte-shard]
  script:
    - mutabyte merge --report-dir mutabyte-report --format html,json,gitlab
  artifacts:
    when: always
    paths: [mutabyte-report]
    reports:
      codequality: mutabyte-report/gl-code-quality-report.json
