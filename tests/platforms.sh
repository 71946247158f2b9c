#!/usr/bin/env bash
# Builds waybench for 64-bit ARM Linux and for Windows, and runs each build under qemu or Wine.
# Each must reproduce the digests of x86-64 Linux.
#
#   apt-get install qemu-user gcc-aarch64-linux-gnu libc6-dev-arm64-cross
#   apt-get install wine wine64 gcc-mingw-w64-x86-64-win32 g++-mingw-w64-x86-64-posix
#   tests/platforms.sh [arm] [windows]
#
# It needs micromamba, which fetches Rust with the source of its standard library.
set -euo pipefail
cd "$(dirname "$0")/.."

work=$PWD/target/platforms
[ -d "$work/rust" ] || micromamba create -y -q --no-deps -p "$work/rust" -c conda-forge \
  rust=1.95 rust-src=1.95 rust-std-x86_64-unknown-linux-gnu=1.95
# conda-forge has no standard library for either target, so cargo builds them: an unstable option.
export PATH=$work/rust/bin:$PATH RUSTC_BOOTSTRAP=1 CARGO_UNSTABLE_BUILD_STD=std,panic_unwind
export CARGO_TARGET_DIR=$work CARGO_INCREMENTAL=0 CARGO_PROFILE_DEV_DEBUG=false
export CARGO_TARGET_AARCH64_UNKNOWN_LINUX_GNU_LINKER=aarch64-linux-gnu-gcc
export WINEPREFIX=$work/wine WINEDEBUG=-all
export CARGO_TARGET_X86_64_PC_WINDOWS_GNU_RUNNER=wine

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

# try COMMAND...: the command is a waybench, which is used in a folder of its own.
try() (
  tests=$PWD/tests
  cd "$(mktemp -d -p "$scratch")"
  cp -R "$tests"/stored/v1/features/. .
  "$@" check
  "$@" check --engine reference
  "$@" check ./*.toml --baseline baseline.csv
  # The town has walls, and a test holds its digests.
  for pathfinder in jps astar; do
    digest=$("$@" run town --pathfinder "$pathfinder" | grep -Eo 'v1-[0-9a-f]{16}')
    grep -F "$digest" "$tests/it/walls.rs" || { echo "the town's digest is $digest" >&2 && exit 1; }
  done
  "$@" stress --seeds 1 --threads 2 --agents 300 --pattern scarce,shapes,grids
)

arm() {
  cargo build --locked --target aarch64-unknown-linux-gnu
  try qemu-aarch64 -L /usr/aarch64-linux-gnu "$work/aarch64-unknown-linux-gnu/debug/waybench"
}

# Rust's standard library takes its random numbers from a DLL that Wine 8.0 does not have.
prepare_wine() {
  local dll=$WINEPREFIX/drive_c/windows/system32/bcryptprimitives.dll
  [ -d "$WINEPREFIX" ] || wine wineboot
  [ -e "$dll" ] || x86_64-w64-mingw32-gcc -shared -o "$dll" -x c - <<'END'
#include <windows.h>
#include <ntsecapi.h>
BOOL WINAPI ProcessPrng(BYTE *data, SIZE_T size) { return RtlGenRandom(data, size); }
END
}

# The C++ example must give the built-in digests, and a program's crash must be a finding.
try_plug_in() (
  for source in adapters/cpp/example tests/adapters/faults; do
    x86_64-w64-mingw32-g++-posix -std=c++17 -O1 -static -Iadapters/cpp "$source.cpp" -o "$scratch/${source##*/}.exe"
  done
  cd "$scratch"
  "$@" check village rally --bless --baseline baseline.csv
  "$@" check village rally --baseline baseline.csv --plugin '.\example.exe'
  "$@" run town --ticks 50 --plugin example.exe
  { "$@" run patrol --agents 30 --hold 0.1 --plugin 'faults.exe abort' 2>&1 || true; } | grep crashed
)

windows() {
  prepare_wine
  local test=(cargo test --locked --target x86_64-pc-windows-gnu --test it)
  "${test[@]}" --no-run
  try wine "$work/x86_64-pc-windows-gnu/debug/waybench.exe"
  try_plug_in wine "$work/x86_64-pc-windows-gnu/debug/waybench.exe"
  "${test[@]}"
}

[ $# -gt 0 ] || set -- arm windows
for platform; do
  case $platform in
    arm) arm ;;
    windows) windows ;;
    *) echo "$platform is neither arm nor windows" >&2 && exit 2 ;;
  esac
done
