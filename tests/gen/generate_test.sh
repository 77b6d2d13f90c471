#!/bin/sh
# What a user who diffs generated code in CI relies on.
. tests/support/shell.sh

published=$ROOT/spec/sm90a_published
fresh_spec() {
  rm -rf spec out
  mkdir spec
  cp -R "$published" spec/sm90a
}
generate() { exits 0 cusass-gen spec/sm90a -o "${1:-out}"; }
snapshot() { find "$1" -type f -exec ls -il {} + -exec cksum {} + | sort; }

check 'the same bytes whatever the order, path, locale and time zone'
fresh_spec
generate
mkdir -p 'other place/documents'
cp "$published/I2I.txt" 'other place/documents/1.txt'
cp "$published/DSETP.txt" 'other place/documents/2.txt'
cp "$published/BRA.txt" 'other place/documents/3.txt'
(cd 'other place/documents' && LC_ALL=C.UTF-8 TZ=Asia/Tokyo cusass-gen --arch SM_90a . -o ../out)
diff -r out 'other place/out'
if grep -rE "$WORK|$(date +%Y)-" out; then fail 'a path or a date is in the output'; fi

check 'the same bytes from another compiler'
if command -v clang >/dev/null; then
  project_make BUILD="$WORK/clang" CC=clang CFLAGS=-O0 "$WORK/clang/cusass-gen" >/dev/null
  for set in $SETS; do
    case $set in sm90a*) exits 0 clang/cusass-gen --check "$SPEC/$set" -o "$OUT/$set" ;; esac
  done
else
  skip 'a second compiler: no clang'
fi

check 'a new document only adds lines, and a removed one takes its output along'
for mnemonic in BRA DSETP I2I; do
  rm spec/sm90a/$mnemonic.txt
  cp -R out fewer
  generate fewer
  [ ! -e fewer/$mnemonic.c ]
  exits 1 diff -r fewer out
  contains stdout "Only in out: $mnemonic.c"
  if grep '^<' stdout; then fail "$mnemonic changed a line"; fi
  if grep -r $mnemonic fewer; then fail "$mnemonic is left"; fi
  cp "$published/$mnemonic.txt" spec/sm90a
  rm -r fewer
done

check 'a change to one form changes only its lines, and writes only its files'
cp -R out before
snapshot out | grep -v 'I2I\.[ch]' >kept
awk '!done && /^0*1 S8\.?$/ { sub(/S8/, "S9"); done = 1 } 1' "$published/I2I.txt" >spec/sm90a/I2I.txt
generate
snapshot out | grep -v 'I2I\.[ch]' | cmp - kept
changed_forms() {
  for file; do awk '/^\/\* /, /^$/ { printf "%s%s", $0, $0 == "" ? "\n" : " " }' "$file"; done |
    sort | uniq -u | sed -n 's/.*FORM(sm90a, \([^,]*\),.*/\1/p' | sort -u
}
equal "$(changed_forms before/I2I.c out/I2I.c | wc -l)" 1
equal "$(sed -n '/^MNEMONIC/,$p' out/I2I.c)" "$(sed -n '/^MNEMONIC/,$p' before/I2I.c)"

check '--diff names the form'
exits 0 cusass-gen --diff "$published" spec/sm90a
contains stdout "$(changed_forms before/I2I.c out/I2I.c): "

check '--check names each stale file, and writes nothing'
exits 0 cusass-gen --check spec/sm90a -o out
echo '/* edited */' >>out/BRA.c
rm out/I2I.c spec/sm90a/DSETP.txt
snapshot out >kept
exits 1 cusass-gen --check spec/sm90a -o out
contains stderr 'out/BRA.c: error: stale: it differs'
contains stderr 'out/I2I.c: error: stale: it is missing'
contains stderr 'out/DSETP.c: error: stale: no document gives it'
snapshot out | cmp - kept
exits 1 cusass-gen --check spec/sm90a -o nowhere
[ ! -e nowhere ]

check "other people's files stay, even copies of ours"
cp out/DSETP.c out/backup.c
echo 'int mine;' >out/FADD.c
echo 'ruined' >out/BRA.c
generate
cmp out/BRA.c before/BRA.c
cmp out/backup.c before/DSETP.c
[ ! -e out/DSETP.c ]
contains out/FADD.c mine
exits 0 cusass-gen --check spec/sm90a -o out
echo 'int mine;' >out/DSETP.c
cp "$published/DSETP.txt" spec/sm90a
snapshot out >kept
exits 1 cusass-gen spec/sm90a -o out
contains stderr 'out/DSETP.c: error: cusass-gen did not write this file'
snapshot out | cmp - kept

check 'a full disk leaves the folder as it was'
fresh_spec
rm spec/sm90a/DSETP.txt
generate
# BRA's files are written first and fit, so the failure has something to take back.
cp "$published/DSETP.txt" spec/sm90a
sed -n '1,/^11 INVALID3/p' "$published/BRA.txt" >spec/sm90a/BRA.txt
snapshot out >kept
(ulimit -f $(($(wc -c <before/DSETP.c) / 512 - 1)) && exits 1 cusass-gen spec/sm90a -o out)
contains stderr 'out/DSETP.c: error: File too large'
snapshot out | cmp - kept
if [ -w /dev/full ] && cusass-gen --diff "$published" spec/sm90a >/dev/full 2>stderr; then
  fail '--diff lost its output and exited 0'
fi

check 'an interrupt waits until the folder is whole'
cat >interrupt.c <<'END'
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
int rename(const char *from, const char *to) { return raise(SIGTERM) || renameat(AT_FDCWD, from, AT_FDCWD, to); }
END
$CC -shared -fPIC interrupt.c -o interrupt.so
exits 143 env LD_PRELOAD="$WORK/interrupt.so" cusass-gen spec/sm90a -o out 2>/dev/null
exits 0 cusass-gen --check spec/sm90a -o out
equal "$(find out -name '.?*')" ''

check 'a conflict names both forms, and changes nothing'
sed 's/I2I/J2J/g' "$published/I2I.txt" >spec/sm90a/J2J.txt
snapshot out >kept
exits 1 cusass-gen spec/sm90a -o out
grep -q '^spec/sm90a/J2J.txt:[0-9]*:[0-9]*: error: J2J_.* conflicts with I2I_.* at spec/sm90a/I2I.txt:' stderr
snapshot out | cmp - kept

check 'usage'
for arguments in '' spec/sm90a '-o out' '--diff spec/sm90a' '--what' '--seal spec' '--rewrite spec -o out' '--arch x86 spec/sm90a -o out'; do
  # shellcheck disable=SC2086 # split on purpose
  exits 2 cusass-gen $arguments
  contains stderr 'usage: cusass-gen'
done
exits 1 cusass-gen missing -o out
contains stderr 'missing: error:'

check 'too many forms for one opcode'
fresh_spec
for number in $(seq 513); do sed "s/I2I/I${number}I/g" "$published/I2I.txt" >"spec/sm90a/I${number}I.txt"; done
exits 1 cusass-gen spec/sm90a -o out
contains stderr 'past the limit of 512 forms an opcode'

check 'a new modifier changes a few lines'
mkdir -p loads/sm90a
cp "$ROOT/spec/sm90a/LDS.txt" loads/sm90a
exits 0 cusass-gen loads/sm90a -o loads/before
sed 's/^110 128\.$/&\n111 256./; s/2 4 - slots/2 4 8 slots/' "$ROOT/spec/sm90a/LDS.txt" >loads/sm90a/LDS.txt
exits 0 cusass-gen loads/sm90a -o loads/after
exits 1 diff -r loads/before loads/after
contains stdout '{.value = 7, SPELT(".256")},'
[ "$(grep -c '^>' stdout)" -le 9 ] || fail "too many: $(cat stdout)"
