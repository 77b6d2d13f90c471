#!/bin/sh
# conformance.sh NUMBER: runs the checks of docs/control-codes.md for sm_NUMBER. mk/timing.mk sets
# JUDGE, CUBINS, OWN, LEARNT, HELD_OUT and SAMPLE.
# shellcheck disable=SC2046,SC2086 # make allows no space in these paths
set -eu
: "${HELD_OUT=}" "${SAMPLE:?}"
number=$1 target=sm_$1 status=0
[ "$number" -lt 90 ] || target=${target}a
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

cubins_of() {
  for library; do
    [ ! -d "$CUBINS/$library" ] ||
      find "$CUBINS/$library" -name "*.sm_$number.cubin" -o -name "*.sm_${number}[af].cubin"
  done | sort
}

# judge TITLE JOB EVERY CUBIN...
judge() {
  title=$1
  shift
  "$JUDGE" "$@" >"$work/log" || status=1
  sed "s/^/sm_$number $title: /" "$work/log"
}

# Nothing was learnt from these kernels either. The GPU test's need sm_75.
source=tests/gpu/kernels.cu
[ "$number" -ge 75 ] || source=tests/views/kernels.cu
nvcc -w -ptx -arch "$target" $source -o "$work/k.ptx" 2>"$work/log"
for level in 0 3; do
  ptxas -w -O$level -arch "$target" "$work/k.ptx" -o "$work/O$level.cubin" 2>"$work/log"
done
nvcc -w -cubin -G -arch "$target" $source -o "$work/G.cubin" 2>"$work/log"
own=$(echo "$work"/*.cubin "$OWN"/*.cubin)
unseen=$(cubins_of $HELD_OUT)

judge 'own kernels' clean 1 $own
[ -z "$unseen" ] || judge 'held out' clean 1 $unseen
if [ -n "$unseen" ]; then chosen="$SAMPLE $unseen"; else chosen="1 $own"; fi
judge hazards mutants $chosen
judge stripped reassign $chosen -- $own $unseen $(cubins_of $LEARNT)
exit $status
