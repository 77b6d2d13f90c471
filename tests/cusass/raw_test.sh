#!/bin/sh
# Raw words, the command line itself, and output that is whole or absent.
. tests/cubins/helpers.sh

check usage
exits 0 cusass --help
contains stdout 'cusass dis BINARY'
exits 0 cusass --version
for set in $SETS; do contains stdout " $set"; done
for line in '' frob dis 'dis a b' 'as a' 'dis --into a b' 'dis --plain --json a' 'dis -b sm1 a' \
  'dis --arch hopper a' 'dis -j 0 a' 'as --control S01 a -o b' 'explain NOP' 'dis --frob a'; do
  # shellcheck disable=SC2086
  exits 2 cusass $line
done

needs sm90a_published
SET=sm90a_published
DSETP='[B------:R-:W-:-:S01] @!P2 DSETP.GE.AND P1, PT, -R4, c[0x3][0x10], P5 ;'

check one word
echo "$DSETP" | cusass as -b $SET - -o one.bin
equal "$(words one.bin)" 000fe20002f2610000c004000400a62a
equal "$(cusass dis -b $SET --plain one.bin)" "/*0000*/ ${DSETP#* }"
equal "$(cusass dis -b $SET - <one.bin)" ".cusass 2
.arch $SET
/*0000*/ $DSETP"

check any bytes come back, on any number of threads
awk 'BEGIN { srand(1); split("42a 62a e2a 22a 947 238", opcodes)
  for (i = 0; i < 20000; i++) {
    printf ".inst 0x"
    for (k = 0; k < 29; k++) printf "%x", i % 2 && rand() < 0.85 ? 0 : int(rand() * 16)
    print opcodes[i % 7] ? opcodes[i % 7] : "000"
  } }' | cusass as -b $SET - -o many.bin
cusass dis -b $SET -j 1 many.bin -o many.sass
contains many.sass DSETP
cusass as many.sass -o - | cmp - many.bin
for style in '' --plain --json; do
  cusass dis -b $SET -j 1 $style many.bin >one-thread
  cusass dis -b $SET -j 5 $style many.bin | cmp - one-thread
done

check nothing comes back as nothing
: >empty
cusass dis -b $SET empty | cusass as - -o nothing
cmp empty nothing

check bad input leaves the output as it was
echo old >out
head -c 17 many.bin >odd.bin
refuses 'odd.bin: error: its 17 bytes' cusass dis -b $SET odd.bin -o out
refuses 'absent: error: No such file' cusass dis -b $SET absent -o out
refuses 'Is a directory' cusass dis -b $SET . -o out
refuses 'binary file' cusass as -b $SET many.bin -o out
refuses 'holds no instructions' cusass as -b $SET empty -o out
equal "$(cat out)" old

check the input is not overwritten
cp one.bin copy.bin
ln -s one.bin link.bin
refuses 'this is the input' cusass dis -b $SET one.bin -o link.bin
refuses 'this is the input' cusass as many.sass -o ./many.sass
cmp one.bin copy.bin

check links and modes stay
chmod 640 out
ln -s out through
cusass dis -b $SET one.bin -o through
[ -L through ]
contains out DSETP
equal "$(stat -c %a out)" 640

check a full disk
echo old >out
refuses 'No space left' cusass dis -b $SET many.bin -o /dev/full
refuses 'No space left' sh -c 'cusass --help >/dev/full'
refuses 'File too large' sh -c "trap '' XFSZ; ulimit -f 8; cusass dis -b $SET many.bin -o out"

check a signal while writing
if sh -c "ulimit -c 0; ulimit -f 8; cusass dis -b $SET many.bin -o out" 2>/dev/null; then
  fail 'it exited 0'
fi
equal "$(cat out)" old
equal "$(find . -name '.cusass-*')" ''

check a closed pipe
{ cusass dis -b $SET many.bin || echo failed >verdict; } 2>/dev/null | head -n 1 >/dev/null
contains verdict failed

check limits
head -c 1100000 /dev/zero | tr '\0' x >long.sass
refuses 'long.sass:1:1: error: the line is longer than the limit' cusass as -b $SET long.sass -o out
truncate -s 17G vast
refuses 'limit of 16 GiB' cusass dis -b $SET vast

check repeated lines, of which only the branches differ by address
awk -v line="$DSETP" 'BEGIN { for (i = 0; i < 3000; i++) print line "\n[B------:R-:W-:-:S05] BRA 0x10" }' |
  cusass as -b $SET - -o repeated.bin
equal "$(cusass dis -b $SET --plain repeated.bin | cut -d' ' -f2- | sort -u)" "${DSETP#* }
BRA 0x10 ;"
