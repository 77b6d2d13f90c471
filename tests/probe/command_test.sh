#!/bin/sh
# cusass-probe, against a stand-in for nvdisasm that knows the three published documents.
# With KNOWN=sm90a it knows the complete forms of the same mnemonics.
. tests/support/shell.sh
have_set sm90a_published || { skip 'all: sm90a_published is not built in' && exit; }

mkdir bin empty
cat >bin/nvdisasm <<'EOF'
#!/bin/sh
[ "$1" != --version ] || { echo 'Cuda compilation tools, release 1.2, V1.2.3' && exit; }
[ -z "${BREAK:-}" ] || { echo 'nvdisasm fatal   : out of order' >&2 && exit 1; }
[ "$1" = -b ] || exit 0
cusass dis -b "${KNOWN:-sm90a_published}" --plain - | awk '
  /^\/\*/ && !/ (BRA|DSETP|I2I)[ .]/ { print "nvdisasm error   : Unrecognized operation at address 0x" \
    substr($1, 3, length($1) - 4) | "cat >&2"; failed = 1 }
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

check '--verify passes measured and published sets, and names an edited form'
exits 0 cusass-probe --verify spec/sm90a
contains stdout '0 differ and 0 are unchecked'
exits 0 cusass-probe --verify "$SPEC/sm90a_published"
mkdir edited && cp -R first edited/sm90a
sed '0,/^1011 LEU/s//1011 LEQ/' first/DSETP.txt >edited/sm90a/DSETP.txt
exits 1 cusass-probe --verify edited/sm90a
contains stdout "error: $(sed -n '0,/^key: /s/^key: //p' first/DSETP.txt) differs"
contains stdout ' DSETP.LEU'
contains stdout ' 1 differ'
exits 0 cusass-probe --verify edited/sm90a --only BRA
exits 1 cusass-probe --verify edited/sm90a --only FROB
exits 2 cusass-probe --verify first

check '--verify excuses a form that nvdisasm does not know only if it is kept by hand'
cp "$SPEC/sm80/R2B.txt" edited/sm90a/hidden.txt
exits 0 cusass-probe --verify edited/sm90a --only R2B
contains stdout '1 are unchecked'
mkdir unknown && cp "$SPEC/sm80/RTT.txt" unknown
exits 1 cusass-probe --verify unknown --arch sm_90

check 'work done by hand survives'
printf '# Ours.\r\nnvdisasm 1.0 # old\r\nalso sm91\r\nwithout BRA' >edited/sm90a/set.facts
rm edited/sm90a/BRA.txt
mv edited/sm90a/I2I.txt edited/sm90a/convert.txt
cp -R edited/sm90a before
exits 0 cusass-probe --arch sm_90a -o edited/sm90a
contains stderr 'DSETP.txt: note: differs from the measurement, but stays'
equal "$(cd edited/sm90a && echo *)" 'DSETP.txt convert.txt hidden.txt set.facts'
cmp before/DSETP.txt edited/sm90a/DSETP.txt
cmp before/hidden.txt edited/sm90a/hidden.txt
equal "$(tr '\n' '|' <edited/sm90a/set.facts)" '# Ours.|nvdisasm 1.2.3 # old|also sm91|without BRA|'

check 'a child goes on inheriting a correction, and a hand-kept document'
mkdir edited/sm92 && printf 'nvdisasm 1.2.3\nparent sm90a\n' >edited/sm92/set.facts
exits 0 cusass-probe --arch sm_92 -o edited/sm92
equal "$(cd edited/sm92 && echo *)" 'BRA.txt set.facts'
lacks edited/sm92/set.facts without

check '--overwrite replaces a correction, but no hand-kept document'
sed '1s/measured.*/hand-kept document, format 2\nevidence: a test/' edited/sm90a/convert.txt >kept
cp kept edited/sm90a/convert.txt
exits 0 cusass-probe --arch sm_90a --overwrite -o edited/sm90a
cmp first/DSETP.txt edited/sm90a/DSETP.txt
cmp kept edited/sm90a/convert.txt

check 'compiled code gives the unprinted bits, and they last without it'
if have_set sm90a; then
  # I2I.U8.S32.SAT R1, R4, with the unprinted bits 24-31 set.
  printf '\070\162\001\377\004\0\0\0\0\0\0\0\0\342\017\0' >code.bin
  exits 0 env KNOWN=sm90a cusass-probe --arch sm_90a --only I2I --code code.bin -o coded
  equal "$(grep -c 'evidence: compiled' coded/I2I.txt)" 1
  sed -n '/^key: I2I.*_R_R$/,+3p' coded/I2I.txt >grid
  equal "$(tail -n 1 grid | cut -f 25-33 | tr '\t' .)" '(1)........operand 1'
  # Code with another form, I2I with an immediate, must not undo what the first code showed.
  printf '\070\170\001\377\004\0\0\0\0\0\0\0\0\342\017\0' >code.bin
  exits 0 env KNOWN=sm90a cusass-probe --arch sm_90a --only I2I --code code.bin -o coded
  equal "$(grep -c 'evidence: compiled' coded/I2I.txt)" 2
  cp coded/I2I.txt learned
  exits 0 env KNOWN=sm90a cusass-probe --arch sm_90a --only I2I -o coded
  cmp learned coded/I2I.txt
else
  skip '--code: sm90a is not built in'
fi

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
printf 'sixteen letters.' >text.bin
exits 1 cusass-probe --arch sm90a --code text.bin -o spec/sm90a
contains stderr 'refuses too many'
exits 1 cusass-probe --arch sm90a --code /dev/null -o spec/sm90a
contains stderr 'is empty'
diff -r first spec/sm90a

check 'usage errors'
exits 2 cusass-probe --arch '90; rm' -o spec/sm90a
exits 2 cusass-probe --arch sm90a
exits 2 cusass-probe --arch sm_61 -o spec/sm61
contains stderr 64-bit
