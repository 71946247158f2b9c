#!/bin/bash
# Checks the working tree against every release: the public API, the stored files and the digests
# of the built-in scenarios at full size.
#
#   tests/releases.sh
#
# It needs the git history, and cargo-semver-checks: `cargo install --locked cargo-semver-checks`.
set -euo pipefail
cd "$(dirname "$0")/.."

releases=(0706224)

# A file may be added to tests/stored, but never changed or removed.
changed=$(
    git log --format= --name-only --diff-filter=a "${releases[0]}..HEAD" -- tests/stored
    git diff --name-only --diff-filter=a HEAD -- tests/stored
)
[ -z "$changed" ] || { echo "FAILED: these stored files were changed: $changed" >&2; exit 1; }
echo "ok: the stored files are unchanged"

# The version number promises nothing, so every release is checked as a minor one.
for release in "${releases[@]}"; do
    for features in --only-explicit-features --all-features; do
        cargo semver-checks --baseline-rev "$release" --release-type minor "$features"
    done
    echo "ok: the API of $release"
done

cargo run --release --locked --quiet -- check --quiet --baseline tests/stored/v1/built-in.csv \
    default patrol race crowd scarce million village rally churn open-world
echo "ok: the built-in scenarios' digests"
