#!/bin/sh
# The way from compiled code to timing.facts, and from there into C. A stand-in for ptxas answers with
# the GPU test's kernels in place of the chains.
. tests/support/shell.sh

check 'every instruction of every measured set has a class'
for folder in "$ROOT"/spec/sm*[0-9a]; do
  [ -f "$folder/timing.facts" ] || fail "$folder has no timing"
  grep '^class ' "$folder/timing.facts" | tr ' ' '\n' | sed 's/\..*//' | sort -u >classed
  for document in "$folder"/*.txt; do
    [ ! -f "$document" ] || basename "$document" .txt
  done | sort | comm -23 - classed >missing
  [ ! -s missing ] || fail "$folder: $(cat missing)"
done

mkdir bin cubins spec
cp -R "$ROOT/spec/sm90a" spec
cusass extract --arch sm_90 "$ROOT/tests/gpu/kernels.fatbin" -o cubins >/dev/null
cat >bin/ptxas <<EOF
#!/bin/sh
[ "\$1" != --version ] || { echo 'Cuda compilation tools, release 13.0, V13.0.1' && exit; }
[ -z "\${BREAK:-}" ] || { echo 'out of order' >&2 && exit 1; }
cat $WORK/cubins/*.cubin >"\$6"
EOF
chmod +x bin/ptxas
PATH=$WORK/bin:$PATH

check 'a failure leaves the old timing'
exits 2 cusass-probe --timing --arch sm_90a -o spec/sm90a
exits 1 cusass-probe --timing --arch sm_90a --cubins bin -o spec/sm90a
contains stderr 'names no cubin for sm_90a'
exits 1 env BREAK=1 cusass-probe --timing --arch sm_90a --cubins cubins -o spec/sm90a
contains stderr 'out of order'
cmp spec/sm90a/timing.facts "$ROOT/spec/sm90a/timing.facts"

check "it finds NAK's figures"
exits 0 cusass-probe --timing --arch sm_90a --cubins cubins -o spec/sm90a
facts=spec/sm90a/timing.facts
contains $facts 'needed read-after-write R alu 4 for alu'
contains $facts 'needed read-after-write R fma 5 for alu'
contains $facts 'needed read-after-write P alu 13 for guard'
grep '^trait variable' $facts >variable
contains variable ' LDG'
lacks variable ' FFMA'

check 'the tables do not depend on how the file was saved'
mkdir -p small/sm90a
cp spec/sm90a/FFMA.txt $facts small/sm90a
exits 0 cusass-gen small/sm90a -o clean
contains clean/sources.txt cusass_sm90a_timing.c
{ printf '\357\273\277\r\n' && sed 's/$/ \r/' $facts; } >small/sm90a/timing.facts
exits 0 cusass-gen small/sm90a -o saved
cmp clean/cusass_sm90a_timing.c saved/cusass_sm90a_timing.c

check 'a fault in the file is named'
echo 'class fma for FFMA
needed read-after-write R fma 4 for alu' >small/sm90a/timing.facts
exits 1 cusass-gen small/sm90a -o clean
contains stderr 'timing.facts:2:37: error: expected a class'

head -n 200 $facts >small/sm90a/timing.facts
exits 1 cusass-gen small/sm90a -o clean
contains stderr 'the file is cut short'

check 'a set without timing says so'
if have_set sm90a_published; then
  echo 'I2I.U8.S32.SAT R1, R4' >k.sass
  exits 1 cusass as -b sm90a_published k.sass -o k.bin
  contains stderr 'has no timing, so each instruction needs a control prefix'
fi
