# shellcheck shell=sh
# Sourced by the benchmarks, which then run in an empty folder with the programs on PATH.
set -eu
export ROOT="$PWD" PATH="$BUILD:$BUILD/bench:$PATH"
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
trap 'exit 1' HUP INT TERM
cd "$work"

