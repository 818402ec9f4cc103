name: Precedent

on: workflow_dispatch

permissions:
  contents: read

env:
  # A variable of your repository: the git URL of Precedent's sources.
  PRECEDENT_REPOSITORY: ${{ vars.PRECEDENT_REPOSITORY }}

jobs:
  build:
    runs-on: ubuntu-latest
    steps:
      - run: cargo install --locked --git "$PRECEDENT_REPOSITORY" --root . precedent-cli
      - uses: actions/upload-artifact@v4
        with:
          name: precedent
          path: bin/precedent

  shard:
    needs: build
    runs-on: ubuntu-latest
    strategy:
      fail-fast: false
      matrix:
        part: [1, 2, 3, 4]
    env:
      PART: ${{ matrix.part }}
      SHARD: ${{ matrix.part }}/4
    steps:
      - uses: actions/checkout@v4
      - uses: actions/download-artifact@v4
        with:
          name: precedent
          path: ${{ runner.temp }}
      - run: sudo install "$RUNNER_TEMP/precedent" /usr/local/bin
      - name: Install the project's dependencies
        run: npm ci
      - run: precedent pack export "$RUNNER_TEMP/out/$PART.json" --shard "$SHARD"
      # Exit code 1 says that some module failed. The others' tests are still worth having.
      - run: precedent generate-tests . --shard "$SHARD" || test $? -eq 1
      - run: git add --all && git diff --cached >"$RUNNER_TEMP/out/$PART.patch"
      - uses: actions/upload-artifact@v4
        with:
          name: part-${{ matrix.part }}
          path: ${{ runner.temp }}/out

  merge:
    needs: shard
    runs-on: ubuntu-latest
    steps:
      - uses: actions/download-artifact@v4
        with:
          merge-multiple: true
      - run: chmod +x precedent && ./precedent pack merge [0-9]*.json --output pack.json
      - uses: actions/upload-artifact@v4
        with:
          name: pack-and-tests
          path: |
            pack.json
            *.patch
