#!/bin/sh
# Names that nvdisasm 12 prints and 13 hides. Listings of both releases give the same words.
. tests/support/shell.sh

# same SET WORD TEXT OTHER_TEXT: both texts give the word, and `dis` prints the first.
same() {
  have_set "$1" || { skip "$3: $1 is not built in" && return; }
  check "$3"
  echo ".inst $2" | cusass as -b "$1" - -o wanted.bin
  for text in "$3" "$4"; do
    echo "$text" | cusass as -b "$1" - -o - | cmp - wanted.bin
  done
  cusass dis -b "$1" wanted.bin >listing
  contains listing "$3"
}

for set in sm75 sm86 sm90a sm120; do
  same $set 0x000e6400000085000000000000097919 '[B------:R-:W1:-:S02] S2R R9, SR_TTU_TICKET_INFO' \
    '[B------:R-:W1:-:S02] S2R R9, __HIR0X000 ;'
done
same sm86 0x000fc00000000000000000000000794f '[B------:R-:W-:Y:S00] RTT' \
  '[B------:R-:W-:Y:S00] __hir0x1e0;'
