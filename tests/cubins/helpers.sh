# shellcheck shell=sh
# Sourced by the tests of the cusass program, in place of tests/support/shell.sh.
. tests/support/shell.sh
export CUBINS="$ROOT/tests/cubins"

# Ends the test early in a build without these sets.
needs() {
  for set in "$@"; do
    have_set "$set" || { skip "the rest, which needs $set" && exit 0; }
  done
}

# poke FILE OFFSET BYTES: overwrites bytes, given as printf escapes.
poke() {
  # shellcheck disable=SC2059
  printf "$3" | dd of="$1" bs=1 seek="$2" conv=notrunc status=none
}

# offset_of FILE TEXT: where the text first stands.
offset_of() { grep -abo -F -- "$2" "$1" | sed -n '1s/:.*//p'; }

# host_object FATBIN SECTION OUT
host_object() {
  printf '.section %s,"a"\n.balign 64\n.incbin "%s"\n.section .note.GNU-stack,""\n' "$2" "$1" |
    "$CC" -c -x assembler - -o "$3"
}

# The words of a raw file, one a line, highest digit first.
words() { od -An -v -tx8 -w16 --endian=little "$1" | awk '{ print $2 $1 }'; }

# The same from the hex comments of one of NVIDIA's listings.
listed_words() { sed -n 's|.*/\* 0x\([0-9a-f]*\) \*/.*|\1|p' "$1" | paste - - | awk '{ print $2 $1 }'; }

# same_words EXPECTED_FILE: compares standard input with it, and shows only the first differences.
same_words() { diff "$1" - >"$WORK/differences" || fail "$(head "$WORK/differences")"; }

# refuses TEXT COMMAND...: it exits 1 and says so.
refuses() {
  text=$1
  shift
  exits 1 "$@"
  contains "$WORK/stderr" "$text"
}
