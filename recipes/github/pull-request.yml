# Judges what a pull request changed. Runs on main judge everything, and leave a cache for pull requests.
name: Mutation testing
on:
  pull_request:
  push:
    branches: [main]
permissions:
  contents: read
jobs:
  mutabyte:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0
      - uses: actions/setup-java@v4
        with:
          distribution: temurin
          java-version: 25
      - uses: OWNER/mutabyte@COMMIT
        with:
          args: |
            --min-score=80
            --min-coverage=90
