#!/bin/sh
# cubins.sh SM FILE...
# Checks the cusass program on the SM code (sm_90) of libraries, fatbins or cubins. cusass, cuobjdump
# and nvdisasm are on PATH. NVIDIA's tools are slow, so they list only a sample of each file's
# cubins, of about SAMPLE_BYTES; with WHOLE=1, cuobjdump also lists the whole file.
set -eu
sm=sm_$(echo "$1" | tr -dc 0-9)
shift
: "${SAMPLE_BYTES:=1500000}"
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
status=0

miss() {
  echo "$name: $sm: FAILED: $*"
  status=1
}

# Both print each kernel's name and length, then a checksum of all the words. cuobjdump adds __N to
# the names that a cubin repeats.
cuobjdump_digest() {
  awk 'function flush() { if (name != "") print name, halves / 2 >names; halves = 0 }
    $1 == "Function" { flush(); name = $3; sub(/__[0-9]+$/, "", name) }
    $NF == "*/" { print $(NF - 1); halves++ }
    END { flush(); printf "" >names }' names="$work/names" | cut -c3- | cksum >"$work/sum"
  cat "$work/names" "$work/sum"
}

cusass_digest() {
  cusass dis --arch "$sm" "$1" -o "$work/ours"
  awk 'function flush() { if (name != "") print name, words; words = 0 }
    $1 == ".kernel" { flush(); name = $2; sub(/__[0-9]+$/, "", name) }
    /^\/\*/ { words++ }
    END { flush() }' "$work/ours"
  cusass as "$work/ours" -o - | od -An -v -tx8 -w8 --endian=little | cut -c2- | cksum
}

comes_back() { cusass as "$1" --into "$2" -o - | cmp -s - "$2"; }

# nvcc writes a few words that NVIDIA's own tools refuse.
is_listed() {
  cuobjdump -sass "$1" >"$work/theirs" 2>"$work/why" && return
  grep -q 'Illegal instruction' "$work/why" || miss "$(cat "$work/why")"
  echo "$name: $sm: cuobjdump refuses ${1##*/}"
  return 1
}

check_sample() {
  [ "$(cuobjdump_digest <"$work/theirs")" = "$(cusass_digest "$1")" ] ||
    miss "${1##*/} has other kernels or words than cuobjdump lists"
  comes_back "$work/theirs" "$1" || miss "${1##*/} from cuobjdump's listing"
  nvdisasm -hex "$1" >"$work/theirs"
  comes_back "$work/theirs" "$1" || miss "${1##*/} from nvdisasm's listing"
}

# cuobjdump extracts the same cubins, in the same order.
check_extraction() {
  mkdir "$work/xelf"
  (cd "$work/xelf" && cuobjdump -xelf "$sm" "$1" >/dev/null)
  sums() { (cd "$1" && find . -type f | sort -V | xargs cksum | cut -d' ' -f1,2); }
  [ "$(sums "$work/xelf")" = "$(sums "$work/cubins")" ] || miss 'cuobjdump extracts other cubins'
}

for file in "$@"; do
  name=${file##*/} file=$(realpath "$file") total=0 sampled=0 bytes=0
  rm -rf "$work/cubins" "$work/xelf"
  if ! cusass extract --arch "$sm" "$file" -o "$work/cubins" >"$work/all" 2>"$work/why"; then
    grep -q 'no cubin matches' "$work/why" || miss "$(cat "$work/why")"
    continue
  fi
  case $name in *.cubin) ;; *) check_extraction "$file" ;; esac
  # Shuffle the cubins repeatably, so that the sample is spread over the file.
  awk '{ print NR * 7919 % 10007, $0 }' "$work/all" | sort -n | cut -d' ' -f2- >"$work/order"
  while read -r cubin; do
    total=$((total + 1)) size=$(wc -c <"$cubin")
    { cusass dis "$cubin" -o "$work/ours" && comes_back "$work/ours" "$cubin"; } ||
      miss "${cubin##*/} from our listing"
    if [ $((bytes + size)) -le "$SAMPLE_BYTES" ] && grep -q '^\.kernel' "$work/ours" &&
      is_listed "$cubin"; then
      sampled=$((sampled + 1)) bytes=$((bytes + size))
      check_sample "$cubin"
    fi
  done <"$work/order"
  if [ -n "${WHOLE:-}" ]; then
    [ "$(cuobjdump -sass -arch "$sm" "$file" | cuobjdump_digest)" = "$(cusass_digest "$file")" ] ||
      miss 'other kernels or words than cuobjdump lists'
  fi
  echo "$name: $sm: $total cubins checked from our listing," \
    "$sampled of them from cuobjdump's and nvdisasm's${WHOLE:+; all kernels and words compared}"
done
exit $status
