#!/bin/bash
# Installs the last commit as a stranger would, from `cargo package`'s crate and from git, and uses
# it in an empty folder. Then builds a library user that leaves the command line out.
#
#   tests/install.sh
#
# It makes debug builds in one target folder, or in CARGO_TARGET_DIR, and installs to a scratch one.
set -euo pipefail

repository=$(realpath "$(dirname "$0")/..")
export CARGO_TARGET_DIR=${CARGO_TARGET_DIR:-$repository/target/install}
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

fail() { echo "FAILED: $*" >&2; exit 1; }

# install NAME SOURCE...
install() {
    local root=$scratch/$1
    shift
    cargo install --quiet --debug --locked --root "$root" "$@"
    [ "$(ls "$root/bin")" = waybench ] || fail "more than waybench was installed"
    mkdir "$root/empty"
    (
        cd "$root/empty"
        PATH=$root/bin:$PATH
        waybench run --quiet
        [ -s results/default-001/summary.csv ] || fail "run wrote no summary"
        waybench check --quiet
        waybench init --quiet
        waybench check --quiet scenario.toml --bless
        waybench check --quiet scenario.toml
    )
    echo "ok: cargo install $1"
}

git clone --quiet "$repository" clone
(cd clone && cargo package --quiet --locked --no-verify)
package=$(cd clone && cargo pkgid | sed 's/.*[#@]/waybench-/')
tar -xzmf "$CARGO_TARGET_DIR/package/$package.crate"
install crate --path "$package"
install git --git "file://$scratch/clone"

cargo new --quiet --vcs none user
cd user
cp "../$package/Cargo.lock" .
cp "../$package/examples/waypoint_source.rs" src/main.rs
echo "waybench = { path = '../$package', default-features = false }" >>Cargo.toml
cargo check 2>said || fail "$(cat said)"
! grep -A20 '^warning' said || fail "a library user is warned"
cargo tree --edges normal --prefix none >crates
! grep -E '^(clap|anstream|anstyle|annotate-snippets|indicatif|signal-hook|rustix|criterion)' crates ||
    fail "a library user builds the command line's dependencies"
echo "ok: the library alone"

cd ../clone
for features in --no-default-features --all-features; do
    RUSTDOCFLAGS='-D warnings' cargo doc --quiet --locked --no-deps "$features"
done
echo "ok: cargo doc"
