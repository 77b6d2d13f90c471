#!/bin/sh
# cusass-probe, against a stand-in for nvdisasm that knows the three published documents.
. tests/support/shell.sh
have_set sm90a_published || { skip 'all: sm90a_published is not built in' && exit; }

mkdir bin empty
cat >bin/nvdisasm <<'EOF'
#!/bin/sh
[ "$1" != --version ] || { echo 'Cuda compilation tools, release 1.2, V1.2.3' && exit; }
[ -z "${BREAK:-}" ] || { echo 'nvdisasm fatal   : out of order' >&2 && exit 1; }
[ "$1" = -b ] || exit 0
cusass dis -b sm90a_published --plain - | awk '
  / \.inst / { print "nvdisasm error   : Unrecognized operation at address 0x" \
    substr($1, 3, length($1) - 4) >"/dev/stderr"; failed = 1 }
  { lines[NR] = $0 }
  END { for (i = 1; !failed && i <= NR; i++) print lines[i]; exit failed }'
EOF
chmod +x bin/nvdisasm
PATH=$WORK/bin:$PATH

check 'it finds the fields and tables of the documents'
exits 0 cusass-probe --arch sm_90a -o spec/sm90a
equal "$(cd spec/sm90a && echo *)" 'BRA.txt DSETP.txt I2I.txt set.facts'
contains spec/sm90a/set.facts 'nvdisasm 1.2.3'
contains spec/sm90a/DSETP.txt '1011 LEU.'
contains spec/sm90a/BRA.txt 'signed, scale 4'
equal "$(grep -c '^key:' spec/sm90a/DSETP.txt) $(grep -c '^key:' spec/sm90a/I2I.txt)" '5 5'
exits 0 cusass-gen spec/sm90a -o out
cp -R spec/sm90a first

check 'one mnemonic comes out the same again, and the others are left alone'
rm spec/sm90a/I2I.txt
echo >>spec/sm90a/BRA.txt
exits 0 cusass-probe --arch SM90a --only i2i -j 1 -o spec/sm90a
cmp first/I2I.txt spec/sm90a/I2I.txt
exits 1 cmp first/BRA.txt spec/sm90a/BRA.txt
cp first/BRA.txt spec/sm90a

check 'a set that measures like its parent is an alias'
exits 0 cusass-probe --arch sm91 --parent sm90a -o spec/sm91
equal "$(ls spec/sm91)" set.facts
contains spec/sm91/set.facts 'parent sm90a'

check 'a failing or missing nvdisasm leaves the documents whole'
exits 1 env BREAK=1 cusass-probe --arch sm90a -o spec/sm90a
contains stderr 'out of order'
exits 1 env PATH="$WORK/empty" "$BUILD/cusass-probe" --arch sm90a -o spec/sm90a
contains stderr 'cannot run nvdisasm'
exits 1 cusass-probe --arch sm90a --only FROB -o spec/sm90a
contains stderr 'no FROB'
printf short >short.bin
exits 1 cusass-probe --arch sm90a --code short.bin -o spec/sm90a
contains stderr 'ends inside a word'
diff -r first spec/sm90a

check 'usage errors'
exits 2 cusass-probe --arch '90; rm' -o spec/sm90a
exits 2 cusass-probe --arch sm90a
