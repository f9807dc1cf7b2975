name: Release

on:
  push:
    tags: ['v*']

permissions:
  contents: read

jobs:
  build:
    strategy:
      matrix:
        os: [ubuntu-22.04, ubuntu-22.04-arm, macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - run: rustup default 1.95
      - name: Build the program and the extension
        run: |
          npm ci --prefix editors/vscode
          npm run package --prefix editors/vscode
          target/release/proofmark demo
          name=proofmark-$GITHUB_REF_NAME-$RUNNER_OS-$RUNNER_ARCH
          mkdir release
          cp editors/vscode/proofmark.vsix "release/$name.vsix"
          cp LICENSE-* editors/vscode/server
          tar -czf "release/$name.tar.gz" -C editors/vscode/server .
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.os }}
          path: release

  publish:
    needs: build
    runs-on: ubuntu-latest
    timeout-minutes: 10
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          merge-multiple: true
      - run: gh release create "$GITHUB_REF_NAME" --draft --generate-notes --repo "$GITHUB_REPOSITORY" proofmark-*
        env:
          GH_TOKEN: ${{ github.token }}
