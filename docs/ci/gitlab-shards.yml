stages: [build, shard, merge]

# The images share a Debian release, so that the binary runs in both.
default:
  image: node:26-trixie

# PRECEDENT_REPOSITORY is a CI variable of your project: the git URL of Precedent's sources.
build:
  stage: build
  image: rust:trixie
  script:
    - cargo install --locked --git "$PRECEDENT_REPOSITORY" --root .ci-tools precedent-cli
  artifacts:
    paths: [.ci-tools/bin/precedent]

shard:
  stage: shard
  parallel: 4
  script:
    - export PATH="$PWD/.ci-tools/bin:$PATH" SHARD="$CI_NODE_INDEX/$CI_NODE_TOTAL"
    - npm ci # the project's dependencies
    - precedent pack export ".ci-parts/$CI_NODE_INDEX.json" --shard "$SHARD"
    # Exit code 1 says that some module failed. The others' tests are still worth having.
    - precedent generate-tests . --shard "$SHARD" || test $? -eq 1
    - git add --all -- . ':!.ci-tools' ':!.ci-parts'
    - git diff --cached >".ci-parts/$CI_NODE_INDEX.patch"
  artifacts:
    paths: [.ci-parts/]

merge:
  stage: merge
  script:
    - .ci-tools/bin/precedent pack merge .ci-parts/*.json --output pack.json
  artifacts:
    paths: [pack.json, .ci-parts/*.patch]
