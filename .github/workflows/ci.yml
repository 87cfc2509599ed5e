name: CI

on:
  push:
    branches: [main]
    tags: ["v*"]
  pull_request:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  linux:
    runs-on: ubuntu-24.04
    # Debian has Chromium and Firefox as ordinary packages; Ubuntu has only snaps.
    container: rust:1-bookworm
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-node@v5
        with:
          node-version: 22
      - run: rustup component add clippy rustfmt
      - uses: Swatinem/rust-cache@v2
      - run: tests/run
      - run: cargo fmt --all --check
      - run: cargo clippy --workspace --all-targets --locked -- -D warnings
      - run: npm run lint

  other-systems:
    strategy:
      fail-fast: false
      matrix:
        os: [macos-15, windows-2025]
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v5
      - run: rustup update --no-self-update stable
      - uses: Swatinem/rust-cache@v2
      - run: cargo test --workspace --locked

  package:
    strategy:
      fail-fast: false
      matrix:
        # The oldest Ubuntu, since a binary needs at least the C library that it was built with.
        os: [ubuntu-22.04, ubuntu-22.04-arm, macos-15, macos-15-intel, windows-2025]
    runs-on: ${{ matrix.os }}
    env:
      # The Windows binary must not need the Visual C++ runtime.
      CARGO_TARGET_X86_64_PC_WINDOWS_MSVC_RUSTFLAGS: -C target-feature=+crt-static
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.13"
      - run: rustup update --no-self-update stable
      - uses: Swatinem/rust-cache@v2
      - run: python installer/package.py
      - name: Install from the archive, check the installation and remove it
        env:
          SKIPLINE_HOME: ${{ runner.temp }}/skipline
        run: |
          options=(--no-models --profile-dir "$RUNNER_TEMP/profile")
          if [ "$RUNNER_OS" = Windows ]; then
            powershell -ExecutionPolicy Bypass -File dist/install.ps1 dist/*-windows-*.zip "${options[@]}"
          else
            sh dist/install.sh dist/*.tar.gz "${options[@]}"
          fi
          "$SKIPLINE_HOME/bin/skipline" doctor
          "$SKIPLINE_HOME/bin/skipline" uninstall --purge
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.os }}
          path: dist

  release:
    if: github.ref_type == 'tag'
    needs: [linux, other-systems, package]
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v5
        with:
          path: built
      - name: Gather one copy of each file
        run: |
          mkdir dist
          for folder in built/*; do cp "$folder"/* dist; done
          chmod +x dist/install.sh
      - name: Have Mozilla sign the add-on, as release Firefox requires
        env:
          WEB_EXT_API_KEY: ${{ secrets.AMO_JWT_ISSUER }}
          WEB_EXT_API_SECRET: ${{ secrets.AMO_JWT_SECRET }}
        run: |
          name="skipline-${GITHUB_REF_NAME#v}-firefox"
          unzip "dist/$name.zip" -d add-on
          npx --yes web-ext@10 sign --channel unlisted --source-dir add-on --artifacts-dir signed
          mv signed/*.xpi "dist/$name.xpi"
      - name: Draft the release
        env:
          GH_TOKEN: ${{ github.token }}
        run: gh release create "$GITHUB_REF_NAME" dist/* --repo "$GITHUB_REPOSITORY" --draft --generate-notes
