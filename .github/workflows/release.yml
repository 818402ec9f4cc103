# On a version tag: builds, tries and publishes the npm packages, the wheels and the crates.
name: release
on:
  push:
    tags: ["v*"]
permissions:
  contents: read

jobs:
  build:
    strategy:
      matrix:
        include:
          # The oldest images, since a binary needs a C library as new as the one that it was built with.
          - { runner: ubuntu-22.04, platform: linux-x64 }
          - { runner: ubuntu-22.04-arm, platform: linux-arm64 }
    runs-on: ${{ matrix.runner }}
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with: { node-version: 26 }
      - uses: actions/setup-python@v5
        with: { python-version: "3.11" }
      - run: rustup default 1.100
      - run: make dist
      - run: packaging/verify.py target/dist
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.platform }}
          path: target/dist

  publish:
    needs: build
    runs-on: ubuntu-latest
    environment: release
    permissions:
      contents: read
      id-token: write
    steps:
      - uses: actions/checkout@v4
      - uses: actions/download-artifact@v4
        with: { path: target/dist, merge-multiple: true }
      - run: mkdir target/wheels && mv target/dist/*.whl target/wheels
      - uses: pypa/gh-action-pypi-publish@release/v1
        with: { packages-dir: target/wheels }
      - uses: actions/setup-node@v4
        with: { node-version: 26 }
      # The launcher goes last, so that nobody installs it before its binaries.
      - run: for file in ./target/dist/precedent-cli-linux-*.tgz ./target/dist/precedent-cli-[0-9]*.tgz; do npm publish "$file"; done
      - run: rustup default 1.100 && cargo publish --workspace --locked
        env:
          CARGO_REGISTRY_TOKEN: ${{ secrets.CARGO_REGISTRY_TOKEN }}
