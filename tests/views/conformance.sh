#!/bin/sh
# conformance.sh resources LIBRARY...   compares `list` with `cuobjdump -res-usage`
# conformance.sh kernels NUMBER         compiles our kernels for sm_NUMBER, and compares `--lines`,
#                                       `--cfg` and `--live` with nvdisasm's -gi, -bbcfg and -plr
set -eu
. tests/views/digests.sh
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
status=0

# A register that is written only under a guard is live all the way back to the kernel's start,
# where it holds nothing. nvdisasm sometimes ends such a range sooner, so this drops those.
without_unset() {
  awk 'NR == FNR { if ($2 == "0000") for (i = 3; i <= NF; i++) if ($i != "R1") unset[$1, $i]; next }
    { line = $1 " " $2; for (i = 3; i <= NF; i++) if (!(($1, $i) in unset)) line = line " " $i; print line }' \
    "$work/ours" "$1"
}

# agree TITLE: compares the files `theirs` and `ours`.
agree() {
  total=$(wc -l <"$work/theirs")
  diff "$work/theirs" "$work/ours" >"$work/differences" || :
  echo "$1: $((total - $(grep -c '^<' "$work/differences" || :))) of $total agree"
  [ "$total" -gt 0 ] && [ ! -s "$work/differences" ]
}

# compare VIEW FILE TITLE
compare() {
  "their_$1" "$2" >"$work/theirs"
  "our_$1" "$2" >"$work/ours"
  agree "$3: $1" && return
  if [ "$1" = live ]; then
    for side in theirs ours; do
      without_unset "$work/$side" >"$work/kept" && mv "$work/kept" "$work/$side"
    done
    agree "  but for registers that are not yet set" && return
  fi
  if [ "$1" = resources ]; then
    awk 'NR == FNR { if (!$3) blank[$1, $2]; next } ($1, $2) in blank { $3 = 0 } 1' \
      "$work/theirs" "$work/ours" | sort >"$work/kept" && mv "$work/kept" "$work/ours"
    agree "  but for device functions, for which cuobjdump gives no registers" && return
  fi
  status=1
  head -n 10 "$work/differences"
}

mode=$1
shift
if [ "$mode" = resources ]; then
  for library in "$@"; do compare resources "$library" "${library##*/}"; done
  exit $status
fi
target=sm_$1
[ "$1" -lt 90 ] || target=${target}a
for source in tests/views/kernels.cu tests/cubins/kernels.cu tests/conformance/kernels/control.cu; do
  nvcc -w -cubin -lineinfo -arch "$target" "$source" -o "$work/k.cubin" 2>"$work/log" ||
    { cat "$work/log" && exit 1; }
  for view in resources lines graph live; do compare $view "$work/k.cubin" "$target $source"; done
done
exit $status
