# A tag such as v0.2.0 makes a draft release. Started by hand, this only builds and tests.
# The secret REEVE_RELEASE_KEY holds the Ed25519 key that signs the manifest, as PEM. Only the last job sees it.
name: Release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

env:
  RUSTUP_TOOLCHAIN: "1.95.0"
  CARGO_INCREMENTAL: "0"

defaults:
  run:
    shell: bash

jobs:
  linux:
    runs-on: ubuntu-22.04 # later ones deny user namespaces to the bubblewrap of the test's root
    container:
      image: rust:1.95.0-bookworm # what it is built on is the oldest that it runs on
      options: --privileged # for the namespaces of scripts/test-install
    timeout-minutes: 120
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0 # the upgrade test builds the previous release
          persist-credentials: false
      - uses: actions/setup-node@v4
        with:
          node-version: 22
      - run: git config --global --add safe.directory '*'
      - run: scripts/package
      - name: Make the AppImage
        run: |
          apt-get install -y file xdg-utils
          scripts/release/bundle
      - name: Install, upgrade and remove it on a minimal root
        run: CARGO_TARGET_DIR="$PWD/target" scripts/test-install
      - uses: actions/upload-artifact@v4
        with:
          name: linux
          path: dist/[Rr]eeve[-_]*
          if-no-files-found: error

  macos:
    runs-on: macos-14
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-node@v4
        with:
          node-version: 22
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal
      - run: scripts/package --cli
        env:
          MACOSX_DEPLOYMENT_TARGET: "13.3"
      - run: scripts/release/bundle
      - name: Run the demo with the bundled CLI
        run: |
          mount=$RUNNER_TEMP/dmg
          hdiutil attach -readonly -nobrowse -mountpoint "$mount" dist/*.dmg
          export PATH=$mount/Reeve.app/Contents/MacOS:$PATH
          reeve doctor
          reeve demo
          reeve stop
      - uses: actions/upload-artifact@v4
        with:
          name: macos
          path: dist/[Rr]eeve[-_]*
          if-no-files-found: error

  # There is no native build for Windows. Reeve runs there in WSL 2, from the .deb, and this job tries that.
  windows:
    needs: linux
    runs-on: windows-2025
    timeout-minutes: 30
    defaults:
      run:
        shell: pwsh
    steps:
      - uses: actions/download-artifact@v4
        with:
          name: linux
      - name: Install Ubuntu in WSL 2
        run: |
          wsl --set-default-version 2
          wsl --install Ubuntu-24.04 --web-download --no-launch
      - name: Install the package
        run: wsl -d Ubuntu-24.04 -u root -e sh -ec 'apt-get update; apt-get install -y ./reeve_*.deb; useradd -m ada'
      - name: Run the demo as an ordinary user
        run: wsl -d Ubuntu-24.04 -u ada --cd /home/ada -e sh -ec 'reeve doctor; reeve demo; reeve stop'

  publish:
    if: github.ref_type == 'tag'
    needs: [linux, macos, windows]
    runs-on: ubuntu-24.04
    timeout-minutes: 15
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-node@v4
        with:
          node-version: 22
      - uses: actions/download-artifact@v4
        with:
          path: dist
          merge-multiple: true
      # This fails if the tag is not the version that was built.
      - name: Sign the manifest
        env:
          KEY: ${{ secrets.REEVE_RELEASE_KEY }}
        run: |
          [[ -n $KEY ]] || { echo "The secret REEVE_RELEASE_KEY is not set" >&2; exit 1; }
          export REEVE_RELEASE_KEY=$RUNNER_TEMP/key.pem
          trap 'rm -f "$REEVE_RELEASE_KEY"' EXIT
          (umask 077 && printf '%s\n' "$KEY" >"$REEVE_RELEASE_KEY")
          scripts/release/seal "${GITHUB_REF_NAME#v}" dist
      - run: gh release create "$GITHUB_REF_NAME" dist/* --draft --verify-tag --generate-notes
        env:
          GH_TOKEN: ${{ github.token }}
