# Copy this to .github/workflows/agents.yaml. See docs/ci.md.
#
# Replace OWNER/coact@COMMIT, twice, with a repository that holds coact's source and a commit of it.
# It needs, in your repository:
#   coact.toml                 the tasks, agents and model
#   secret OPENAI_API_KEY      or ANTHROPIC_API_KEY
name: Agents

on:
  pull_request:
  push:
    branches: [main]
  workflow_dispatch:

permissions:
  # For the baseline, whose replies each shard reuses.
  actions: read
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: ${{ github.event_name == 'pull_request' }}

jobs:
  run:
    runs-on: ubuntu-24.04
    timeout-minutes: 120
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2, 3, 4]
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: OWNER/coact@COMMIT
        env:
          OPENAI_API_KEY: ${{ secrets.OPENAI_API_KEY }}
          ANTHROPIC_API_KEY: ${{ secrets.ANTHROPIC_API_KEY }}
        with:
          config: coact.toml
          shard: ${{ matrix.shard }}/${{ strategy.job-total }}

  gate:
    needs: run
    # A skipped job would count as passed. With a shard lost, the merge fails and names it.
    if: ${{ !cancelled() }}
    runs-on: ubuntu-24.04
    permissions:
      actions: read
      contents: read
      pull-requests: write
    steps:
      - uses: OWNER/coact@COMMIT
        with:
          merge: true
