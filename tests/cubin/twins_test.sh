#!/bin/sh
# Editing the listing of one compilation gives ptxas's file for its twin, growing and shrinking.
. tests/cubins/helpers.sh
. "$ROOT/tests/cubin/helpers.sh"

# All that readelf shows of the sections that an edit must get right, without their file offsets.
# The PTX that a cubin quotes differs between twins, and an edited cubin has no Mercury sections.
sections() {
  readelf -SW "$1" 2>/dev/null | sed -n 's/^ *\[ *\([1-9][0-9]*\)\] \([^ ]*\).*/\1 \2/p' |
    grep -v 'merc\|ptx_txt' | while read -r index _; do readelf -x "$index" "$1" 2>/dev/null; done
}

# becomes FROM TO: applies the listing on standard input.
becomes() {
  scheduled_as "$folder/$2.cubin" >edited.sass
  exits 0 cusass as --into "$folder/$1.cubin" edited.sass -o out.cubin
  case $folder in
  *sm_120* | *lineinfo)
    sections "$folder/$2.cubin" >wanted
    contains wanted .debug_frame
    sections out.cubin | same_words wanted
    ;;
  *) cmp out.cubin "$folder/$2.cubin" ;;
  esac
}

for folder in "$ROOT"/tests/cubin/twins/sm_*; do
  name=${folder##*/}
  have_set "$(echo "${name%-*}" | tr -d _)" || { skip "$name" && continue; }
  check "$name grows"
  cusass dis "$folder/short.cubin" | fill_gaps 3 | becomes short long
  check "$name shrinks"
  cusass dis "$folder/long.cubin" | empty_gaps | becomes long short
  check "$name grows and shrinks without address comments"
  cusass dis "$folder/short.cubin" | fill_gaps 3 | without_addresses | becomes short long
  cusass dis "$folder/long.cubin" | empty_gaps | without_addresses | becomes long short
done
