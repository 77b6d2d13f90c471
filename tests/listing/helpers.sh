# shellcheck shell=sh
# Sourced by the tests of listings.
. tests/cubins/helpers.sh
export SAMPLES="$ROOT/tests/listing/samples"
export PREFIX='[B------:R-:W-:-:S05]'

# Assembles standard input, and prints the words.
assemble() { cusass as -b sm90a - -o out.bin && words out.bin; }

# rejects MESSAGE...: standard input gets just these errors, each found in its own line.
rejects() {
  cat >in.sass
  exits 1 cusass as -b sm90a in.sass -o never.bin
  [ "$(wc -l <stderr)" = $# ] || fail "expected $# messages: $(cat stderr)"
  for message in "$@"; do
    head -n 1 stderr >line && sed -i 1d stderr
    contains line "$message"
  done
  [ ! -e never.bin ]
}

# means TEXT: standard input gives the instructions that nvdisasm would print as TEXT.
means() {
  cusass as -b sm90a --control "$PREFIX" - -o out.bin
  cusass dis -b sm90a --plain out.bin | sed 's|^/\*[0-9a-f]*\*/ ||; s/ *;$//' >meant
  printf '%s\n' "$1" | diff - meant >&2
}
