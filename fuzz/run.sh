#!/usr/bin/env bash
# Fuzzes the named targets, or all, one after another. It needs cargo-fuzz and a C++ compiler.
#   fuzz/run.sh [SECONDS [TARGET...]]
set -euo pipefail
cd "$(dirname "$0")"

seconds=${1:-600}
targets=("${@:2}")
[ "${#targets[@]}" != 0 ] || mapfile -t targets < <(cargo fuzz list --fuzz-dir .)
# The crate has no `unsafe`, so a sanitizer would find nothing, and stable Rust will do.
options=(--fuzz-dir . --sanitizer none --codegen-units 8)

for target in "${targets[@]}"; do
  corpus=$PWD/corpus/$target
  export FUZZ_FOLDER=$PWD/target/folders/$target
  mkdir -p "$corpus" "$FUZZ_FOLDER"
  [ ! -d "seeds/$target" ] || cp "seeds/$target"/* "$corpus"
  case $target in
  tiled) cp ../scenarios/*.tmx "$corpus" ;;
  scenario) cp ../tests/cases/*/*.toml ../tests/stored/v1/features/*.toml "$corpus" &&
    cp ../tests/cases/*/*.{csv,map} "$FUZZ_FOLDER" ;;
  esac
  echo "== $target"
  cargo fuzz run "${options[@]}" "$target" "$corpus" -- -max_total_time="$seconds" -timeout=20 \
    -max_len=8192 -close_fd_mask=3 -verbosity=0 -print_final_stats=1
done
