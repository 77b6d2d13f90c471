#!/bin/sh
# conformance.sh resources LIBRARY...   compares `list` with `cuobjdump -res-usage`
# conformance.sh kernels NUMBER         compiles our kernels for sm_NUMBER, and compares `--lines`,
#                                       `--cfg` and `--live` with nvdisasm's -gi, -bbcfg and -plr
set -eu
. tests/views/digests.sh
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
status=0

# compare VIEW FILE TITLE
compare() {
  "their_$1" "$2" >"$work/theirs"
  "our_$1" "$2" >"$work/ours"
  total=$(wc -l <"$work/theirs")
  diff "$work/theirs" "$work/ours" >"$work/differences" && [ "$total" -gt 0 ] || status=1
  echo "$3: $1: $((total - $(grep -c '^<' "$work/differences" || :))) of $total agree"
  head -n 6 "$work/differences"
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
