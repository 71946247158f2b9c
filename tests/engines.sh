#!/usr/bin/env bash
# Audits the logs that examples/engines/ writes: Godot 3's from a real game, and Unity's and
# Unreal's from the stand-ins in tests/engines/.
#
#   apt-get install godot3-server g++   # and the .NET SDK, for unity
#   cargo build && tests/engines.sh target/debug/waybench [godot] [unity] [unreal]
set -euo pipefail

waybench=$(realpath "${1:?usage: engines.sh WAYBENCH-BINARY [ENGINE...]}")
shift
[ $# -gt 0 ] || set -- godot unity unreal
root=$(realpath "$(dirname "$0")/..")
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
# Where the game's user:// is.
export XDG_DATA_HOME=$scratch
mkdir "$scratch/waybench-example"
cd "$scratch/waybench-example"

fail() { echo "FAILED: $*" >&2; exit 1; }

# expect CASE VERDICT [OPTION...]: the verdict on events.csv is `passed`, or that one rule is broken.
expect() {
    local status=0 verdict=passed
    "$waybench" audit events.csv --out audit --force "${@:3}" >audit.log 2>&1 || status=$?
    [ "$status" -le 1 ] || fail "$1: $(cat audit.log)"
    [ "$status" = 0 ] || verdict=$(tail -n +2 audit/violations.csv | cut -d, -f4 | sort -u)
    [ "$verdict" = "$2" ] || fail "$1: expected $2: $(cat audit.log)"
    echo "ok: $1: $verdict"
}

play() {
    rm -f events.csv drive.csv
    timeout 60 godot3-server --path "$root/examples/engines/godot3" --language en --fixed-fps 60 \
        "$@" >game.log 2>&1 || [[ $? = 137 && $* = --kill ]] || fail "$*: $(cat game.log)"
    # Godot carries on after an error in a script.
    ! grep -A1 -E 'SCRIPT ERROR|leaked' game.log || fail "$*: the game reported an error"
}

godot() {
    play
    expect "a sound game, through pooling, scene changes and quitting" passed --max-hold 1
    mv events.csv sound.csv
    grep -v ,spawn, sound.csv >events.csv
    expect "the same without its spawn rows" not-waiting

    play --kill 2>/dev/null
    expect "a sound game that is killed" passed --max-hold 1
    [ "$(grep -c ,claim, events.csv)" = "$(grep -c ,claim, sound.csv)" ] || fail "the kill lost rows"

    play --leak-on-death
    expect "a guard dies with its route" leak
    play --leak-in-pool
    expect "a guard is pooled with its route" leak

    cp "$root/examples/engines/godot3/race.toml" .
    # `body_entered` comes a tick after the overlap.
    play race.tscn --slow
    expect "Area checkpoints at 20 m/s" passed --scenario race.toml --tolerance 35
    play race.tscn
    expect "Area checkpoints at 200 m/s" missed-checkpoint --scenario race.toml --tolerance 35
    play race.tscn --swept
    expect "rays at 200 m/s" passed --scenario race.toml
}

# Runs a command, whose log must replace an earlier one.
stand_in() {
    echo earlier >events.csv
    "${@:2}"
    diff "$root/tests/engines/expected.csv" events.csv || fail "$1 wrote another log"
    expect "$1's writer, on a stand-in" passed
}

unity() {
    dotnet build "$root/tests/engines/unity" --artifacts-path "$scratch/unity" --output "$scratch/bin" \
        --disable-build-servers >build.log || fail "$(cat build.log)"
    stand_in Unity dotnet "$scratch/bin/StandIn.dll"
}

unreal() {
    mkdir Engine HAL Misc
    touch CoreMinimal.h Engine/World.h HAL/FileManager.h Misc/{FileHelper,Paths}.h
    g++ -std=c++17 -Wall -Wextra -Wshadow -Werror -I. -I"$root/examples/engines/unreal" \
        "$root/tests/engines/unreal/stand_in.cpp" -o game
    stand_in Unreal ./game
}

for engine; do
    case $engine in
        godot) godot ;;
        unity) unity ;;
        unreal) unreal ;;
        *) fail "$engine is none of godot, unity and unreal" ;;
    esac
done
