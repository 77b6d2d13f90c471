#!/bin/sh
# cusass-gen on a whole folder of sets, and --rewrite.
. tests/support/shell.sh
old=$ROOT/tests/gen/format1

mkdir -p spec/sm80 spec/sm86 spec/notes
cp "$old"/*.txt spec/sm80
cp -R "$ROOT/spec/sm90a_published" spec
echo 'parent sm80' >spec/sm86/set.facts
echo 'Our sets.' | tee spec/README.txt >spec/notes/README.txt
cp -R spec base

check 'a folder of sets gives what each set gives by itself'
exits 0 cusass-gen spec -o out
for set in sm80 sm86 sm90a_published; do exits 0 cusass-gen spec/$set -o each/$set; done
diff -r out each
exits 0 cusass-gen --check spec -o out
exits 0 cusass-gen --diff base spec
equal "$(cat stdout stderr)" ''

check '--check and --diff name the set'
sed -i 's/^01 S8/01 S4/' spec/sm80/I2I.txt
mv spec/sm90a_published spec/sm89
exits 1 cusass-gen --check spec -o out
contains stderr 'out/sm80/I2I.c: error: stale: it differs'
contains stderr 'out/sm89/BRA.c: error: stale: it is missing'
contains stderr 'out/sm90a_published: error: stale: spec/sm90a_published is gone'
exits 0 cusass-gen --diff base spec
for set in sm80 sm86; do grep -q "^$set: I2I_.*: Modifier Group 1 row 01 changed from .S8 to .S4" stdout; done
contains stdout 'sm89: set added'
contains stdout 'sm90a_published: set removed'
exits 1 cusass-gen --diff base spec/sm80
contains stderr 'base: error: this is a folder of sets, and spec/sm80 is not'
exits 1 cusass-gen --arch sm_80 spec -o out

check 'one damaged set keeps all the output as it was'
: >spec/sm89/BRA.txt
exits 1 cusass-gen spec -o out
diff -r out each

check 'published pages give nothing on an architecture where their repairs were not checked'
exits 1 cusass-gen --arch sm_86 base/sm90a_published -o other
contains stderr 'the repairs that it needs were checked on sm_89 sm_90a, and not on sm_86'

check '--rewrite changes no form and no published page, and changes nothing a second time'
rm -r spec && cp -R base spec
awk 'NR == 1 { print "Our copy" } /^11 S16/ && !seen++ { print "# seen on a GPU" } 1
  END { print "# the last word" }' "$old/I2I.txt" | sed 's/$/\r/' >spec/sm80/I2I.txt
exits 0 cusass-gen --rewrite spec
equal "$(head -q -n 1 spec/sm80/*.txt | sort -u)" 'measured document, format 2'
diff -r base/sm90a_published spec/sm90a_published
exits 0 cusass-gen --check spec -o out
cp -R spec once
exits 0 cusass-gen --rewrite spec
diff -r once spec

check '--rewrite keeps titles and comments with their forms'
equal "$(sed -n 2p spec/sm80/I2I.txt)" 'Our copy'
equal "$(sed -n 4p spec/sm80/I2I.txt)" '# seen on a GPU'
equal "$(grep -n '^I2I' spec/sm80/I2I.txt | sed -n '$s/:.*//p')" \
  $(($(grep -n '^# the last word' spec/sm80/I2I.txt | cut -d: -f1) + 1))

check 'only --seal lets the probe replace a document that may have been corrected'
equal "$(tail -q -n 1 spec/sm80/*.txt | sort -u)" 'checksum: none'
exits 0 cusass-gen --rewrite --seal spec/sm80
sed -i 's/^01 S8/01 S4/' spec/sm80/I2I.txt
exits 0 cusass-gen --rewrite spec/sm80
equal "$(grep -l '^checksum: none' spec/sm80/*)" spec/sm80/I2I.txt
