name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  ci:
    runs-on: ubuntu-latest
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v4
      # Each Node stays on PATH, where the package test finds it. The last one runs everything else.
      - uses: actions/setup-node@v4
        with:
          node-version: 24
      - uses: actions/setup-node@v4
        with:
          node-version: 22
      - uses: actions/setup-node@v4
        with:
          node-version: 20
          cache: npm
      - name: Let agentctl and codex make their sandboxes
        run: sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
      - run: sudo apt-get update -qq && sudo apt-get install -y -qq bubblewrap
      - run: npm install --global npm@11
      - run: bash .ci/run
