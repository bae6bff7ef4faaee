name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  checks:
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - name: Allow user namespaces, which the first rung of confinement needs
        run: sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
      - name: Install micromamba, which .ci/run gets some programs with
        uses: mamba-org/setup-micromamba@v2
      - run: rustup target add aarch64-apple-darwin
      - run: .ci/run

  action:
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - name: Check the example, which has dead hooks
        id: shop
        uses: ./
        continue-on-error: true
        with:
          path: examples/shop
          format: json
          report-file: shop.json
      - name: See that the action failed, and for that reason
        env:
          OUTCOME: ${{ steps.shop.outcome }}
        run: |
          test "$OUTCOME" = failure
          jq --exit-status 'any(.findings[]; .rule == "stderr-at-exit-0")' shop.json
