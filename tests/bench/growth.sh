#!/bin/sh
# growth.sh: times every command on an input and on one ten times as large. It needs the set sm90a.
. tests/bench/common.sh

# kernel BLOCKS: one long kernel of small loops. Each block also branches far ahead.
kernel() {
  awk -v n="$1" 'BEGIN {
    print ".arch sm_90\n.kernel long\n.shared 1024"
    for (i = 0; i < n; i++) {
      r = 2 + i % 50
      printf "L%d: LDS R%d, [R0+%d]\nFFMA R%d, R%d, R%d, R1\nIADD3 R0, R0, %d, RZ\n", i, r, i % 256 * 4, r + 1, r, r, i
      printf "ISETP.GE.AND P0, PT, R0, R%d, PT\n@P0 BRA L%d\n@P1 BRA L%d\n", r + 1, i, i + 1 + i * 7919 % (n - i)
    }
    printf "L%d: EXIT\n", n }'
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

for size in 1 10; do
  kernel $((size * 5000)) >$size.automatic
  cusass as $size.automatic -o $size.cubin
  cusass dis $size.cubin -o $size.sass
  awk '{ print } /FFMA/ && ++n % 100 == 0 { print "[B------:R-:W-:Y:S01] NOP ;" }' $size.sass >$size.edited
  cusass as $size.sass -o $size.bin
  for _ in $(seq $((size * 100))); do echo "$ROOT/tests/views/sm_90.cubin"; done | xargs ar qcS $size.a
  documents $((size * 300)) $size/sm90a
  cusass-gen $size/sm90a -o $size/out
done

# compare COMMAND...: an @ in the command stands for the size.
compare() {
  # shellcheck disable=SC2046 # no argument holds a space
  for size in 1 10; do process 3 $(echo "$@" | sed "s/@/$size/g") >$size.row; done
  awk -v name="$(echo "$*" | sed 's/^-1 //; s| -o /dev/null||; s/ -j 1//; s/@/N/g')" '
    { time[NR] = $1 / 1e6; peak[NR] = $2 / 1024 }
    END { printf "| %-44s | %7.1f ms | %7.1f ms | %4.1fx | %4.0f MiB | %4.0f MiB |\n", name,
      time[1], time[2], time[2] / time[1], peak[1], peak[2] }' 1.row 10.row
}

echo '
Ten times the input: one kernel of 30,000 instructions, an archive of 100 cubins, 300 documents

| command | CPU time | tenfold | ratio | peak | tenfold |
| --- | --- | --- | --- | --- | --- |'
for view in '' --json --live --cfg; do compare cusass dis -j 1 $view @.cubin; done
compare cusass dis -j 1 -b sm90a @.bin
compare cusass as @.sass -o /dev/null
compare cusass as --cubin @.automatic -o /dev/null
compare cusass as @.edited --into @.cubin -o /dev/null
compare cusass check -j 1 @.cubin
compare -1 cusass diff -j 1 @.cubin @.edited
for command in 'dis --lines' check list stats; do compare cusass "$command" -j 1 @.a; done
compare cusass extract -j 1 @.a -o @.cubins
compare cusass diff -j 1 @.a @.a
compare cusass-gen @/sm90a -o @/out
