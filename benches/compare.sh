#!/usr/bin/env bash
# How often is `waybench compare` right? Run it on a machine that is doing nothing else.
#
#   benches/compare.sh                                 all of it, into results/compare-trials.csv
#   benches/compare.sh build                           only the binaries; forgets earlier trials
#   benches/compare.sh trials CASE LOAD SECONDS COUNT  more trials of one case
#   benches/compare.sh tally                           count the trials so far
#
# CASE is `identical`, `irrelevant-edit`, `kernel-edit`, or a handicap such as `hitches:10`.
# LOAD is `quiet`, or `busy` for a neighbour that spins on one core.
set -euo pipefail
cd "$(dirname "$0")/.."
work=target/compare-trials
# Large enough for every pass to be shared between the threads.
scenario=(race --vehicles 40000 --ticks 200 --threads 2)

# Builds a copy of the sources as NAME, with FILE edited by a sed SCRIPT if they are given.
variant() {
  rm -rf "$work/source" && mkdir -p "$work/source"
  cp -R Cargo.toml Cargo.lock README.md benches examples scenarios src tests "$work/source"
  mkdir "$work/source/results" && cp results/baseline.csv "$work/source/results"
  if [ $# -gt 1 ]; then
    sed "$3" "$2" >"$work/source/$2"
    if cmp -s "$2" "$work/source/$2"; then echo "the edit no longer fits $2" >&2 && exit 2; fi
  fi
  cargo build --release --locked --manifest-path "$work/source/Cargo.toml" --target-dir "$work/target"
  cp "$work/target/release/waybench" "$work/$1"
}

build() {
  variant base
  cp "$work/base" "$work/identical"
  # More code in the terminal report, which moves whatever is linked after it.
  variant irrelevant-edit src/report/run.rs \
    's/page.line("Digest", summary.digest);/& page.line("Rate", format!("{} Hz", summary.tick_rate));/'
  # Detection looks at each vehicle sooner than it need, which changes no result.
  variant kernel-edit src/sim/engine/broad_phase.rs 's/safe_ticks as u32/(safe_ticks * 0.8) as u32/'
  : >"$work/log"
}

trials() (
  new=$1 handicap=0
  case $1 in *:*) new=identical handicap=$1 ;; esac
  if [ "$2" = busy ]; then
    while :; do :; done &
    trap 'kill $!' EXIT
  fi
  for _ in $(seq "$4"); do
    report=$("$work/base" compare "$work/base" "$work/$new" "${scenario[@]}" --handicap "$handicap" \
      --seconds "$3" --out "$work/out" --force) || [ $? -ne 2 ]
    # The case, then the verdict, change in all, pairs, seconds, and the phase that was blamed.
    awk -v trial="$1,$2,$3" '
      $1 == "Timed" { pairs = $2 }
      $1 == "total" || $1 == "hitches" { change += $6 }
      $1 == "compare" { seconds = $(NF - 1) }
      $1 == "Verdict" { verdict = $3 }
      /most time was lost/ { phase = $NF }
      END { print trial, verdict, change + 0, pairs + 0, seconds, phase }' <<<"$report" >>"$work/log"
  done
)

tally() {
  mkdir -p results
  awk -v machine="$(tail -n 1 "$work/out/compare.csv" | grep -o '"[^"]*"' | tail -n 1)" '
    { row = $1; if (!n[row]++) rows[++count] = row
      verdicts[row, $2]++; change[row] += $3; pairs[row] += $4; seconds[row] += $5; blamed[row, $6]++ }
    END {
      print "case,load,time_limit_seconds,trials,pass,regression,inconclusive,blamed_on_detect," \
        "mean_change_percent,mean_pairs,mean_seconds,machine"
      for (i = 1; i <= count; i++) {
        row = rows[i]
        printf "%s,%d,%d,%d,%d,%s,%.2f,%.1f,%.1f,%s\n", row, n[row], verdicts[row, "pass"],
          verdicts[row, "regression"], verdicts[row, "inconclusive"],
          row ~ /^kernel/ ? blamed[row, "detect"] + 0 : "",
          change[row] / n[row], pairs[row] / n[row], seconds[row] / n[row], machine
      }
    }' "$work/log" | tee results/compare-trials.csv
}

round() {
  trials identical quiet 60 20
  trials irrelevant-edit quiet 60 1
  trials kernel-edit quiet 60 1
  for handicap in steady:3 hitches:10 late:10; do trials $handicap quiet 60 10; done
  trials identical busy 8 20
  for handicap in steady:3 hitches:10 late:10; do trials $handicap busy 8 1; done
}

everything() {
  build
  # In rounds, so that a noisy period affects every case alike.
  for _ in $(seq 10); do round; done
  tally
}

"${@:-everything}"
