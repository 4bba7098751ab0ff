name: Test

on:
  push:
  pull_request:

permissions:
  contents: read

concurrency:
  group: test-${{ github.ref }}
  cancel-in-progress: true

env:
  CARGO_PROFILE_DEV_DEBUG: 0

jobs:
  linux:
    runs-on: ubuntu-24.04
    timeout-minutes: 90
    # The tests want Debian's packages, and namespaces for the sandbox.
    container:
      image: rust:1.95-bookworm
      options: --privileged --init
    steps:
      - uses: actions/checkout@v6
      - uses: ./.github/actions/set-up
      - run: .ci/run
      - if: failure()
        uses: actions/upload-artifact@v7
        with:
          name: logs-and-screenshots
          path: test-results
          if-no-files-found: ignore

  other-systems:
    strategy:
      fail-fast: false
      matrix:
        runner: [windows-2025, macos-26]
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v6
      - uses: ./.github/actions/set-up
      - run: npm run test:platforms
