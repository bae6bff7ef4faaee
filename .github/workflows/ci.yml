name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  # The stages run side by side, so that a contributor hears of each as soon as it ends.
  checks:
    strategy:
      fail-fast: false
      matrix:
        stage: [lint, tests, lean, platforms, installs]
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - name: Allow user namespaces, which the first backend of confinement needs
        run: sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
      - name: Install micromamba, which .ci/run gets some programs with
        uses: mamba-org/setup-micromamba@v2
      - run: rustup target add aarch64-apple-darwin
        if: matrix.stage == 'platforms'
      - run: .ci/run ${{ matrix.stage }}

  # The runner forbids user namespaces, so hooks get the landlock backend, as most users' do in CI.
  landlock:
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - run: cargo test --locked --workspace --test runs -- landlock

  old-kernel:
    runs-on: ubuntu-24.04
    container: rust:1-bookworm
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - run: cargo build --locked --package hookproof
      - run: .ci/check-old-kernel

  macos:
    runs-on: macos-15
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - name: See that the seatbelt backend works, since its tests are skipped if it does not
        run: |
          cargo run --locked --package hookproof -- doctor --format json | tee doctor.json
          jq --exit-status '.confinement.rung == "seatbelt"' doctor.json
      - run: cargo test --locked --workspace --no-fail-fast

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
