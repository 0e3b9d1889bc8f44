# A tag such as v0.2.0 drafts a release with a binary for each platform.
name: release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  oldest-rust:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - run: |
          version="$(sed -n 's/^rust-version = "\(.*\)"/\1/p' Cargo.toml)"
          rustup toolchain install "$version" --profile minimal
          cargo "+$version" check --locked

  build:
    strategy:
      matrix:
        include:
          - { os: ubuntu-22.04, target: x86_64-unknown-linux-gnu }
          - { os: ubuntu-22.04-arm, target: aarch64-unknown-linux-gnu }
          - { os: macos-latest, target: aarch64-apple-darwin }
          - { os: macos-latest, target: x86_64-apple-darwin }
          - { os: windows-latest, target: x86_64-pc-windows-msvc }
    runs-on: ${{ matrix.os }}
    env:
      TARGET: ${{ matrix.target }}
    steps:
      - uses: actions/checkout@v4
      - run: rustup update stable && rustup target add "$TARGET"
      - run: cargo build --release --locked --target "$TARGET"
      - name: Run it, and pack it with its man page and completions
        run: |
          name="whyplan-$GITHUB_REF_NAME-$TARGET"
          binary="target/$TARGET/release/whyplan"
          [ "$RUNNER_OS" != Windows ] || binary="$binary.exe"
          "$binary" demo | grep '4 to destroy'
          mkdir "$name" dist
          cp "$binary" LICENSE README.md "$name"
          "$binary" man > "$name/whyplan.1"
          for shell in bash zsh fish powershell; do "$binary" completions "$shell" > "$name/completions.$shell"; done
          tar -czf "dist/$name.tar.gz" "$name"
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.target }}
          path: dist

  draft:
    needs: [oldest-rust, build]
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          merge-multiple: true
      - run: |
          sha256sum whyplan-* > SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --repo "$GITHUB_REPOSITORY" --draft --generate-notes whyplan-* SHA256SUMS
        env:
          GH_TOKEN: ${{ github.token }}
