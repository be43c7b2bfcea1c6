# Judges everything, on four machines.
name: Mutation testing in shards
on:
  workflow_dispatch:
permissions:
  contents: read
jobs:
  shard:
    runs-on: ubuntu-latest
    strategy:
      fail-fast: false
      matrix:
        number: [1, 2, 3, 4]
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-java@v4
        with:
          distribution: temurin
          java-version: 25
      - uses: OWNER/mutabyte@COMMIT
        with:
          shard: ${{ matrix.number }}/${{ strategy.job-total }}
      - if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v4
        with:
          name: mutabyte-shard-${{ matrix.number }}
          path: mutabyte-report
          overwrite: true
  merge:
    needs: shard
    if: ${{ !cancelled() }}
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: actions/download-artifact@v4
        with:
          pattern: mutabyte-shard-*
          path: mutabyte-report
      - uses: OWNER/mutabyte@COMMIT
        with:
          command: merge
          args: --min-score=80
