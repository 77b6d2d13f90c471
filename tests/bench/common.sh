# shellcheck shell=sh
# Sourced by the benchmarks, which then run in an empty folder with the programs on PATH.
set -eu
export ROOT="$PWD" PATH="$BUILD:$BUILD/bench:$PATH"
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
trap 'exit 1' HUP INT TERM
cd "$work"

# These two filter a listing. The first inserts an instruction into every kernel.
with_edits() { sed '\,^/\*0000,a [B------:R-:W-:Y:S01] NOP ;'; }
without_control() { sed 's/\[B[-0-5]*:R.:W.:.:S..\] //; s/\.reuse//g'; }
