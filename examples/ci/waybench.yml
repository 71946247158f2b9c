# A behaviour and speed gate for a crate whose binary calls `waybench::Cli`.
# Copy it to .github/workflows/, set the values under `env`, and commit a baseline:
#   cargo run --release --bin my-bench -- check default --bless
#
# - Inconclusive verdict: the job passes with a warning. Run it again, or raise --seconds.
#   It fails if time ran out before an input was judged at all.
# - Intended change of behaviour: bless it in the same pull request. The two builds then do
#   different work, so speed is not compared, and a warning says so.
# - No harness on the base yet, which shows as no baseline there: speed is not compared, and a
#   notice says so.
name: waybench

on:
  pull_request:
  push:
    branches: [main]

permissions:
  contents: read

env:
  CRATE: . # the crate's folder, to which INPUTS and BASELINE are relative
  BIN: my-bench # in a workspace, also add --package to `cargo run` and to `compare`
  INPUTS: default # scenario files or built-in names, with spaces between them
  BASELINE: results/baseline.csv

jobs:
  gate:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    defaults:
      run:
        working-directory: ${{ env.CRATE }}
    steps:
      - uses: actions/checkout@v6
        with:
          fetch-depth: 2 # a pull request is checked out as a merge, whose first parent is the base
      - run: rustup update stable
      - uses: Swatinem/rust-cache@v2
        with:
          workspaces: ${{ env.CRATE }}

      - name: Check behaviour
        run: |
          read -ra inputs <<< "$INPUTS"
          cargo run --release --bin "$BIN" -- check "${inputs[@]}" --baseline "$BASELINE" \
            --markdown "$GITHUB_STEP_SUMMARY" --junit waybench-results/check.xml

      - name: Compare speed with the base
        if: github.event_name == 'pull_request'
        run: |
          git rev-parse --verify HEAD^1 > /dev/null # a missing base is an error, not a reason to skip
          if ! git cat-file -e "HEAD^1:./$BASELINE" 2> /dev/null; then
            echo "::notice::The base has no harness yet, so speed was not compared."
            exit 0
          fi
          # Rows that are only added, for a new input, change no behaviour.
          if [[ $(git diff --numstat HEAD^1 HEAD -- "$BASELINE" | cut -f2) -gt 0 ]]; then
            echo "::warning::The baseline was blessed again, so speed was not compared."
            exit 0
          fi
          read -ra inputs <<< "$INPUTS"
          status=0
          cargo run --release --bin "$BIN" -- compare --git HEAD^1 --bin "$BIN" "${inputs[@]}" \
            --seconds 120 --out waybench-results/compare --report \
            --markdown "$GITHUB_STEP_SUMMARY" \
            --junit waybench-results/compare.xml --bencher waybench-results/bencher.json \
            --github-benchmark waybench-results/benchmark.json || status=$?
          if [[ $status -eq 3 ]]; then
            # A very slow build must not pass by leaving no time to be measured.
            if grep -q ',total,inconclusive,,' waybench-results/compare/compare.csv; then
              echo "::error::Time ran out before anything was judged. Raise --seconds, or lower --ticks."
              exit 1
            fi
            echo "::warning::Inconclusive: the runner was too noisy to rule a slowdown in or out."
            exit 0
          fi
          exit "$status"

      - uses: actions/upload-artifact@v6
        if: ${{ !cancelled() }}
        with:
          name: waybench-results
          path: ${{ env.CRATE }}/waybench-results
          if-no-files-found: ignore
