#!/bin/sh
# check_twins.sh SM
# Editing one twin's listing must give the other's file. cusass, the driver `rewrite` and NVIDIA's
# tools are on PATH.
set -eu
here=$(dirname "$0")
# shellcheck source=tests/cubin/helpers.sh
. "$here/helpers.sh"
sm=$1 tried=0 failed=0
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

# try WHAT FROM TO: applies edited.sass, which was made from the listing of FROM.
try() {
  tried=$((tried + 1))
  scheduled_as "$work/$3.cubin" <"$work/edited.sass" >"$work/scheduled.sass"
  if ! cusass as --into "$work/$2.cubin" "$work/scheduled.sass" -o "$work/out.cubin" 2>"$work/log" ||
    ! rewrite compare "$work/$3.cubin" "$work/out.cubin" >>"$work/log"; then
    echo "$sm $variant $count: $1 listing, from $2 to $3: FAILED: $(grep -v ' note: ' "$work/log" | head -n 3)"
    failed=$((failed + 1))
  fi
}

for variant in ${VARIANTS:-plain rdc linked lineinfo}; do
  for count in ${COUNTS:-3 8 50}; do
    sh "$here/twins.sh" "$sm" "$variant" "$count" "$work"
    for lister in 'cusass dis' 'cuobjdump -sass' 'nvdisasm -hex'; do
      $lister "$work/short.cubin" | fill_gaps "$count" >"$work/edited.sass"
      try "$lister" short long
      $lister "$work/long.cubin" | empty_gaps >"$work/edited.sass"
      try "$lister" long short
    done
  done
done
echo "$sm: $((tried - failed)) of $tried edits give the twin's file"
[ "$failed" = 0 ]
