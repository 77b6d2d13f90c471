#!/bin/sh
# growth.sh: times the programs on an input and on one ten times as large. It needs the set sm90a.
set -eu
PATH=$BUILD:$BUILD/bench:$PATH
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
trap 'exit 1' HUP INT TERM
cd "$work"

# Every line has a label, and branches to one far away.
listing() {
  awk -v n="$1" 'BEGIN {
    for (i = 0; i < n; i++) printf "L%d: [B------:R-:W-:-:S05] @P0 BRA L%d ;\n", i, i * 7919 % n }'
}

# documents COUNT FOLDER: copies of one document, each with its own mnemonic and opcode.
documents() {
  mkdir -p "$2"
  awk -v n="$1" -v folder="$2" -F '\t' -v OFS='\t' '{ lines[NR] = $0 } END {
    for (i = 0; i < n; i++) {
      for (k = 1; k <= NR; k++) {
        $0 = lines[k]
        gsub(/VOTE/, "V" i)
        if (/predicate/) for (bit = 0; bit < 12; bit++) $(bit + 1) = int(i / 2 ^ bit) % 2
        print >(folder "/V" i ".txt")
      }
      close(folder "/V" i ".txt")
    }
  }' "$SPEC/sm90a/VOTE.txt"
}

library sm90a | head -c 4000000 >1.bin
cat 1.bin 1.bin 1.bin 1.bin 1.bin 1.bin 1.bin 1.bin 1.bin 1.bin >10.bin
for size in 1 10; do
  listing $((size * 100000)) >$size.sass
  documents $((size * 300)) $size/sm90a
  cusass-gen $size/sm90a -o $size/out
done

# compare NAME COMMAND...: an @ in the command stands for the size.
compare() {
  name=$1
  shift
  # shellcheck disable=SC2046 # no argument holds a space
  for size in 1 10; do process 5 $(echo "$@" | sed "s/@/$size/g"); done | awk -v name="$name" '
    { time[NR] = $1 / 1e6 }
    END { printf "  %-26s %8.1f ms %8.1f ms %6.1fx\n", name, time[1], time[2], time[2] / time[1] }'
}

echo 'Ten times the input, CPU time'
compare 'cusass dis' cusass dis -j 1 -b sm90a @.bin
compare 'cusass as, many labels' cusass as -b sm90a @.sass -o -
compare cusass-gen cusass-gen @/sm90a -o @/out
