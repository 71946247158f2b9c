name: CI

on:
  pull_request:
  push:
    branches: [main]

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-latest
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v6
      - run: rustup toolchain install 1.95 --profile default && rustup default 1.95
      - uses: Swatinem/rust-cache@v2
      - uses: actions/setup-node@v6 # to lint the report's script and styles
        with:
          node-version: 24
      - run: .ci/run
        env:
          WAYBENCH_CHROMIUM: google-chrome # the runner's own, whose sandbox Ubuntu allows

  platforms:
    strategy:
      fail-fast: false
      matrix:
        os: [windows-latest, macos-latest] # the macOS runner is ARM
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v6
      - run: rustup toolchain install 1.95 --profile minimal && rustup default 1.95
      - uses: Swatinem/rust-cache@v2
      - run: cargo test --locked --no-fail-fast
      - run: target/debug/waybench check
        if: ${{ !cancelled() }}

  # docs/ci.md explains each way out of this gate.
  speed:
    if: github.event_name == 'pull_request'
    runs-on: ubuntu-latest
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v6
        with:
          fetch-depth: 2 # a pull request is checked out as a merge, whose first parent is the base
      - run: rustup toolchain install 1.95 --profile minimal && rustup default 1.95
      - uses: Swatinem/rust-cache@v2
      - name: Compare speed with the base
        run: |
          if [[ $(git diff --numstat HEAD^1 HEAD -- results/baseline.csv | cut -f2) -gt 0 ]]; then
            echo "::warning::The baseline was blessed again, so speed was not compared."
            exit 0
          fi
          status=0
          cargo run --release --locked -- compare --git HEAD^1 --bin waybench --seconds 120 \
            --out results/ci --report \
            --markdown "$GITHUB_STEP_SUMMARY" --junit results/ci/compare.xml ||
            status=$?
          # A build too slow to be measured at all is not excused.
          if [[ $status -eq 3 ]] && ! grep -q ',total,inconclusive,,' results/ci/compare.csv; then
            echo "::warning::Inconclusive: the runner was too noisy to rule a slowdown in or out."
            exit 0
          fi
          exit "$status"
      - uses: actions/upload-artifact@v6
        if: ${{ !cancelled() }}
        with:
          name: compare
          path: results/ci
          if-no-files-found: ignore
