# shellcheck shell=sh
# Sourced by each tests/FOLDER/NAME_test.sh, from the project's root. The test then runs in an empty
# folder, with the programs on PATH, and stops at the first command that fails.
set -eu
ROOT=$PWD
: "${BUILD:=$ROOT/build}" "${SPEC:=$ROOT/spec}" "${OUT:=$ROOT/out}" "${SETS:=}" "${CC:=cc}"
PATH=$BUILD:$PATH
WORK=$(mktemp -d)
checking=start
finish() {
  if [ "$1" = 0 ]; then echo "$0: passed"; else echo "$0: FAILED: $checking" >&2; fi
  rm -rf "$WORK"
}
trap 'finish $?' EXIT
cd "$WORK"

# Names the checks that follow, for the message on failure.
check() { checking=$*; }

fail() {
  echo "$0: $*" >&2
  exit 1
}

skip() { echo "$0: skipped $*"; }

# Ends a test that lacks something. .ci/run installs it all, so there that is a failure.
skip_all() {
  [ -z "${CI:-}" ] || fail "$*"
  skip "everything: $*"
  trap 'rm -rf "$WORK"' EXIT
  exit 0
}

have_set() { case " $SETS " in *" $1 "*) ;; *) return 1 ;; esac; }

# exits STATUS COMMAND...: leaves the command's output in $WORK/stdout and $WORK/stderr.
exits() {
  wanted=$1 got=0
  shift
  "$@" >"$WORK/stdout" 2>"$WORK/stderr" || got=$?
  [ "$got" = "$wanted" ] || fail "'$*' exited $got, not $wanted: $(tail -n 20 "$WORK/stderr")"
}

# contains FILE TEXT
contains() { grep -qF -- "$2" "$1" || fail "$1 lacks '$2': $(head -n 20 "$1")"; }

lacks() { if grep -qF -- "$2" "$1"; then fail "$1 holds '$2'"; fi; }

equal() { [ "$1" = "$2" ] || fail "'$1' is not '$2'"; }

# The project's own make, on the build that is under test.
project_make() { command make -s -C "$ROOT" BUILD="$BUILD" SPEC="$SPEC" OUT="$OUT" "$@"; }

# blocks NAME [FILE]: writes the fenced blocks of FILE, or docs/NAME.md, as NAME-1.c, NAME-2.text and so on.
blocks() {
  awk -v name="$1" '/^```/ { file = file ? "" : name "-" ++count "." substr($0, 4); next }
    file { print >file }' "${2:-$ROOT/docs/$1.md}"
}
