#!/usr/bin/env bash
# Plants every bug that cargo-mutants can think of in the two plug-ins, one at a time, and counts how
# many the default `waybench stress` catches. It takes about half an hour.
#
#   mutants/run.sh [grid|culling]...
#
# The lists of caught and missed mutants are left in mutants/target/NAME/mutants.out.
set -euo pipefail
cd "$(dirname "$0")"

cargo mutants --version >/dev/null 2>&1 || cargo install --locked cargo-mutants

[ $# -gt 0 ] || set -- grid culling
for name in "$@"; do
  mkdir -p "target/$name"
  # It exits with 2 if a mutant survives, and with 3 if one times out.
  cargo mutants --in-place --profile release --timeout 120 --file "src/$name.rs" \
    --output "target/$name" -- --test stress "$name" || [[ $? = [23] ]]
done
