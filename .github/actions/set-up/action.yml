name: Set up
description: Installs Node.js and Rust, and restores their caches

runs:
  using: composite
  steps:
    - uses: actions/setup-node@v6
      with:
        node-version: 22
        cache: npm
    - shell: bash
      run: |
        rustup toolchain install 1.95 --profile minimal --component clippy,rustfmt --no-self-update
        rustup default 1.95
    - uses: Swatinem/rust-cache@v2
      with:
        cache-on-failure: true
