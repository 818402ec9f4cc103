name: Tests for what changed

on:
  push:
    branches: [main]

# The repository must also allow GitHub Actions to create pull requests.
permissions:
  contents: write
  pull-requests: write

jobs:
  generate:
    if: ${{ !github.event.created && !github.event.forced }}
    runs-on: ubuntu-latest
    env:
      # A variable of your repository: the git URL of Precedent's sources.
      PRECEDENT_REPOSITORY: ${{ vars.PRECEDENT_REPOSITORY }}
      BEFORE: ${{ github.event.before }}
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0
          persist-credentials: false
      - run: cargo install --locked --git "$PRECEDENT_REPOSITORY" precedent-cli
      - name: Install the project's dependencies
        run: npm ci
      # Exit code 1 says that some module failed. The others' tests are still worth having.
      - run: precedent generate-tests . --since "$BEFORE" >"$RUNNER_TEMP/summary.txt" || test $? -eq 1
      - name: Open a pull request
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          git add --all
          if git diff --cached --quiet; then exit 0; fi
          git switch --create "precedent/$GITHUB_SHA"
          git -c user.name=Precedent -c user.email=precedent@users.noreply.github.com \
            commit --message "Add tests for recent changes"
          gh auth setup-git
          git push --set-upstream origin HEAD
          gh pr create --title "Add tests for recent changes" --body-file "$RUNNER_TEMP/summary.txt"
