# Plays the tasks on main, and holds each pull request against that run. In the repository's settings it needs:
#   variable COACT_REPOSITORY   a repository with coact's source, as OWNER/coact; COACT_REF pins its commit
#   secret OPENAI_API_KEY       or ANTHROPIC_API_KEY
name: Agents

on:
  pull_request:
  push:
    branches: [main]

permissions:
  actions: read
  contents: read
  pull-requests: write

jobs:
  agents:
    runs-on: ubuntu-24.04
    timeout-minutes: 120
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      # SITE
      - uses: actions/checkout@v7
        with:
          repository: ${{ vars.COACT_REPOSITORY }}
          ref: ${{ vars.COACT_REF }}
          path: .coact
          persist-credentials: false
      - uses: ./.coact
        env:
          OPENAI_API_KEY: ${{ secrets.OPENAI_API_KEY }}
          ANTHROPIC_API_KEY: ${{ secrets.ANTHROPIC_API_KEY }}
        with:
          config: coact.toml
          args: --yes
