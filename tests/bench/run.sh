#!/bin/sh
# run.sh SET: times nvdisasm and each interface on the first WORDS instructions of LIBRARY's code for
# the set, in program order. Without the library or nvdisasm it does what it can.
set -eu
set=$1
number=$(echo "$set" | tr -dc 0-9)
binary=SM$number
[ "$number" -lt 90 ] || binary=${binary}a
PATH=$BUILD:$BUILD/bench:$PATH
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
trap 'exit 1' HUP INT TERM
cd "$work"

source="${LIBRARY##*/}'s code" judge=$(command -v nvdisasm || :)
if [ "$set" = "${set%_*}" ] && cusass list --arch "sm_$number" "$LIBRARY" >/dev/null 2>&1; then
  # Whole kernels. The small one is the first of 100 to 500 instructions.
  cusass dis --arch "sm_$number" "$LIBRARY" 2>/dev/null | awk -v most="$WORDS" '
    $1 == ".kernel" {
      if (!small && size >= 100 && size <= 500) { small = 1; printf "%s", kernel >"small.sass" }
      if (words >= most) exit
      size = 0; kernel = ""
    }
    /^\/\*/ { words++; size++ }
    !small && size <= 500 { kernel = kernel $0 "\n" }
    { print }' | cusass as -b "$set" - -o large.bin
  cusass as -b "$set" small.sass -o small.bin
else
  source='random legal words' judge=
  library "$set" >large.bin
  head -c 4096 large.bin >small.bin
fi
for size in large small; do cusass dis -b "$set" $size.bin -o $size.sass; done
words() { echo $(($(wc -c <"$1") / 16)); }

# row NAME RUNS COMMAND...
row() {
  printf '%s\t' "$1"
  shift
  process "$@"
}

# table UNIT DIVISOR: nvdisasm's row, if there is one, comes first.
table() {
  awk -F '\t' -v unit="$1" -v divisor="$2" '
    BEGIN { printf "  %-26s %14s %16s %10s\n", "", unit, "nvdisasm x", "peak MiB" }
    { time = NF > 2 ? $2 / divisor : $2 }
    $1 == "nvdisasm" { theirs = time }
    { printf "  %-26s %14.1f %16s %10s\n", $1, time, theirs ? sprintf("%.0f", theirs / time) : "-",
        (NF > 2 ? sprintf("%.0f", $3 / 1024) : "-") }' rows
}

echo "$set: $(words large.bin) instructions of $source, one thread"
{
  [ -z "$judge" ] || row nvdisasm 1 nvdisasm -b "$binary" large.bin
  library "$set" large.bin
  row 'cusass dis --plain' 3 cusass dis -j 1 -b "$set" --plain large.bin
  row 'cusass dis' 3 cusass dis -j 1 -b "$set" large.bin
  row 'cusass dis --json' 3 cusass dis -j 1 -b "$set" --json large.bin
  row 'cusass as' 3 cusass as -b "$set" large.sass -o -
} >rows
table 'CPU ns each' "$(words large.bin)"

echo "$set: one kernel of $(words small.bin) instructions, whole process"
{
  [ -z "$judge" ] || row nvdisasm 3 nvdisasm -b "$binary" small.bin
  row 'cusass dis' 20 cusass dis -b "$set" small.bin
  row 'cusass as' 20 cusass as -b "$set" small.sass -o -
} >rows
table 'CPU us' 1000

whole=${LIBRARY%/*}/libcurand.so
if [ -n "$judge" ] && command -v cuobjdump >/dev/null && [ -f "$whole" ]; then
  echo "$set: whole files, wall clock"
  {
    row 'cuRAND, cuobjdump -sass' 1 cuobjdump -sass -arch "sm_$number" "$whole"
    row 'cuRAND, cusass dis' 5 cusass dis --arch "sm_$number" "$whole"
    row "${LIBRARY##*/}, one thread" 3 cusass dis -j 1 --arch "sm_$number" "$LIBRARY"
    row "${LIBRARY##*/}, all cores" 3 cusass dis --arch "sm_$number" "$LIBRARY"
  } | awk -F '\t' '{ printf "  %-30s %9.0f ms %9.0f ms CPU %6.0f MiB\n", $1, $4 / 1e6, $2 / 1e6, $3 / 1024 }'
fi
