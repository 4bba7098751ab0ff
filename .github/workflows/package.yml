name: Package

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

jobs:
  package:
    strategy:
      fail-fast: false
      matrix:
        include:
          # An old system, since a package runs only on a C library as new as its builder's.
          - { name: linux, runner: ubuntu-22.04, kinds: deb appimage }
          - { name: macos, runner: macos-14, kinds: dmg }
          - { name: windows, runner: windows-2022, kinds: nsis }
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 90
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 22
      - run: rustup toolchain install 1.95 --profile minimal --no-self-update && rustup default 1.95
      - run: npm run package -- ${{ matrix.kinds }}
      - uses: actions/upload-artifact@v4
        with:
          name: hermes-${{ matrix.name }}
          if-no-files-found: error
          path: |
            target/release/bundle/deb/*.deb
            target/release/bundle/appimage/*.AppImage
            target/release/bundle/dmg/*.dmg
            target/release/bundle/nsis/*.exe
