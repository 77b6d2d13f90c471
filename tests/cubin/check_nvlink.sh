#!/bin/sh
# check_nvlink.sh SM
# Edited relocatable code must come out of nvlink as it went in. With Mercury sections left in, nvlink
# would rebuild the old code. cusass and NVIDIA's tools are on PATH.
set -eu
here=$(dirname "$0")
# shellcheck source=tests/cubin/helpers.sh
. "$here/helpers.sh"
sm=$1
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

# Relocated operands change, so this is each instruction's control prefix, guard and mnemonic.
outline() {
  cusass dis --kernel warps --kernel tables --kernel calls "$1" |
    awk '$1 == ".kernel" { kernel = $2 } /^\/\*/ { print kernel, $1, $2, $3, $3 ~ /^@/ ? $4 : "" }' | sort
}

sh "$here/twins.sh" "$sm" rdc 1 "$work"
cusass dis "$work/short.cubin" | fill_gaps 11 |
  sed '0,/PMTRIG 0x4/s//BAR.SYNC.DEFER_BLOCKING 0x5/' >"$work/edited.sass"
cusass as --into "$work/short.cubin" "$work/edited.sass" -o "$work/edited.cubin" 2>"$work/log"
nvlink --suppress-stack-size-warning -arch="$sm" "$work/edited.cubin" -o "$work/linked.cubin" 2>>"$work/log"
outline "$work/edited.cubin" >"$work/before"
outline "$work/linked.cubin" | diff "$work/before" -
nvdisasm "$work/linked.cubin" >"$work/listing"
[ "$(grep -c 'PMTRIG 0x4\|BAR.SYNC.DEFER_BLOCKING 0x5' "$work/listing")" = \
  "$(grep -c 'PMTRIG 0x4\|BAR.SYNC.DEFER_BLOCKING 0x5' "$work/edited.sass")" ]
echo "$sm: $(wc -l <"$work/before") edited instructions keep their places and schedule through nvlink"
