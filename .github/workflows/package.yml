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
          - { name: linux, runner: ubuntu-24.04, image: "rust:1.95-bookworm", kinds: deb appimage }
          - { name: macos, runner: macos-26, kinds: dmg }
          - { name: windows, runner: windows-2025, kinds: nsis }
    runs-on: ${{ matrix.runner }}
    container: ${{ matrix.image }}
    timeout-minutes: 90
    defaults:
      run:
        shell: bash
    env:
      # A container cannot mount the AppImage tools.
      APPIMAGE_EXTRACT_AND_RUN: 1
    steps:
      - uses: actions/checkout@v6
      - uses: ./.github/actions/set-up
      - run: npm run package -- ${{ matrix.kinds }}
        # Without these, the packages offer no updates.
        env:
          HERMES_UPDATE_URL: ${{ vars.HERMES_UPDATE_URL }}
          HERMES_UPDATE_PUBLIC_KEY: ${{ vars.HERMES_UPDATE_PUBLIC_KEY }}
          TAURI_SIGNING_PRIVATE_KEY: ${{ secrets.TAURI_SIGNING_PRIVATE_KEY }}
          TAURI_SIGNING_PRIVATE_KEY_PASSWORD: ${{ secrets.TAURI_SIGNING_PRIVATE_KEY_PASSWORD }}
      - if: matrix.name == 'windows'
        run: |
          INSTALLER=$(cygpath -aw target/release/bundle/nsis/*.exe) \
            node --test tests/platforms/installer/install.test.mjs
      - uses: actions/upload-artifact@v7
        with:
          name: hermes-${{ matrix.name }}
          if-no-files-found: error
          path: |
            target/release/bundle/deb/*.deb
            target/release/bundle/appimage/*.AppImage
            target/release/bundle/dmg/*.dmg
            target/release/bundle/nsis/*.exe
            target/release/bundle/release
