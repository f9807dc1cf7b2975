name: Proofmark

on:
  # Not pull_request_target: a fork gets no secrets, and only the checks that need no model.
  pull_request:
    types: [opened, synchronize, reopened, ready_for_review]
  # Pull requests share a cached build only if it was made on the default branch.
  schedule:
    - cron: '17 4 * * 1,4'
  workflow_dispatch:

permissions:
  contents: read
  pull-requests: write

concurrency:
  group: proofmark-${{ github.event.pull_request.number || github.ref }}
  cancel-in-progress: true

jobs:
  review:
    if: ${{ !github.event.pull_request.draft }}
    runs-on: ubuntu-latest
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
        with:
          ref: ${{ github.event.pull_request.head.sha }}
          fetch-depth: 0
          persist-credentials: false
      # Name your copy of Proofmark's repository here, and pin it to a commit.
      - uses: OWNER/proofmark@COMMIT
        env:
          ANTHROPIC_API_KEY: ${{ secrets.ANTHROPIC_API_KEY }}
