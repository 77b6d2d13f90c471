#!/bin/sh
# Cubins, fatbins and host files: dis, list and extract.
. tests/cubins/helpers.sh

# holds FILE SM...: the file's cubins are these fixtures, in this order.
holds() {
  file=$1 number=0
  shift
  rm -rf cubins
  equal "$(cusass extract "$file" -o cubins | wc -l)" $#
  for sm in "$@"; do
    number=$((number + 1))
    cmp cubins/*."$number.$sm.cubin" "$CUBINS/$sm.cubin"
  done
}

check fatbins
holds "$CUBINS/zstd.fatbin" sm_86 sm_90
holds "$CUBINS/lz4.fatbin" sm_86 sm_90
cusass extract --arch sm_90 - -o - <"$CUBINS/lz4.fatbin" | cmp - "$CUBINS/sm_90.cubin"
refuses 'standard output takes one' cusass extract "$CUBINS/lz4.fatbin" -o -

check host files
host_object "$CUBINS/zstd.fatbin" .nv_fatbin a.o
host_object "$CUBINS/lz4.fatbin" __nv_relfatbin b.o
host_object "$CUBINS/lz4.fatbin" .nv_fatbin a-name-too-long-for-the-header.o
echo 'int main(void) { return 0; }' | "$CC" -c -x c - -o main.o
ar rc all.a main.o a.o a-name-too-long-for-the-header.o "$CUBINS/sm_120.cubin"
"$CC" main.o a.o a-name-too-long-for-the-header.o -o program
"$CC" -shared a.o b.o -o library.so
holds b.o sm_86 sm_90
holds all.a sm_86 sm_90 sm_86 sm_90 sm_120
holds program sm_86 sm_90 sm_86 sm_90
holds library.so sm_86 sm_90 # not the relocatable code too

check list
exits 0 cusass list --kernel 's*' --arch sm_90 a.o
equal "$(sed 's/ (not built in)//' stdout)" "a.2.sm_90.cubin  sm_90  10128 bytes
  instructions  registers  shared  stack  barriers  parameters  kernel
            32         10       0      0         0           4  saxpy"
equal "$(cusass list --json --kernel branches --arch sm_90 program a.o | sed -n '3p; 4p')" \
  '{"file":"a.o","cubin":"a.2.sm_90.cubin","arch":"sm_90","kernel":"branches","entry":true,"instructions":104,"registers":13,"shared":1152,"stack":0,"barriers":1,"parameters":2,"parameter_bytes":16}'
exits 1 cusass list absent a.o
contains stdout saxpy
cusass list "$CUBINS/sm_90a_relocatable.cubin" | grep -q ' sm_90a '

check sm_90 selects sm_90a too, but sm_90a not sm_90
ar rc both.a "$CUBINS/sm_90.cubin" "$CUBINS/sm_90a_relocatable.cubin"
equal "$(cusass list --arch sm_90 both.a | grep -c bytes)" 2
equal "$(cusass list --arch sm_90a both.a | awk '/bytes/ { print $1 }')" both.2.sm_90a.cubin

check the flag of a family
cp "$CUBINS/zstd.fatbin" family
poke family 58 '\040'
cusass list --arch sm_86f family | grep -q '^family.1.sm_86.cubin  sm_86f'
refuses 'the file has sm_86, sm_90' cusass list --arch sm_86f a.o

check PTX
cusass list "$CUBINS/ptx.fatbin" | grep -q '^ptx.1.sm_90.ptx  sm_90 PTX  [0-9]* bytes$'
equal "$(cusass extract --ptx --kernel saxpy "$CUBINS/ptx.fatbin")" ptx.1.sm_90.ptx
contains ptx.1.sm_90.ptx '.visible .entry saxpy('
cusass extract --ptx "$CUBINS/ptx.fatbin" -o - | tr -d '\0' | cmp - ptx.1.sm_90.ptx
refuses 'no kernel matches' cusass extract --ptx --kernel daxpy "$CUBINS/ptx.fatbin"
refuses 'holds no PTX' cusass extract --ptx a.o

check files without the code
refuses 'holds no GPU code' cusass list main.o
refuses 'only PTX' cusass dis "$CUBINS/ptx.fatbin"
refuses 'not a cubin, a fatbin' cusass dis "$CUBINS/kernels.cu"
refuses 'the file has sm_86, sm_90' cusass dis --arch sm_75 program
refuses 'no kernel matches' cusass list --kernel sax program

check damaged files
for file in all.a program "$CUBINS/zstd.fatbin" "$CUBINS/sm_90.cubin"; do
  head -c $(($(wc -c <"$file") / 2)) "$file" >half
  refuses 'cut short' cusass list half
done
cp "$CUBINS/zstd.fatbin" broken
poke broken 80 broken
refuses 'broken.1.sm_86.cubin: the compressed cubin is damaged' cusass list broken

check a vast cubin is refused before it is unpacked
cp "$CUBINS/zstd.fatbin" vast
poke vast 72 '\0\0\0\100'
refuses 'limit of 512 MiB' cusass list vast

check an architecture that is not built in is named
cp "$CUBINS/sm_90.cubin" future.cubin
poke future.cubin 49 '\372'
refuses 'error: sm_250 is not built in' cusass dis future.cubin
equal "$(cat stdout)" ''

check an architecture with 64-bit words is named rightly
poke future.cubin 49 '\075'
refuses 'sm_61 (Pascal) has 64-bit instructions' cusass dis future.cubin
exits 2 cusass dis -b sm_52 future.cubin
contains stderr 'sm_52 (Maxwell) has 64-bit'
poke future.cubin 49 '\372'

needs sm90a

ar rc mixed.a future.cubin "$CUBINS/sm_90.cubin"
exits 0 cusass dis mixed.a
contains stderr 'warning: sm_250 is not built in'
contains stdout '// mixed.1.sm_250.cubin is left out'
contains stdout '.cubin mixed.2.sm_90.cubin'
exits 2 cusass diff mixed.a mixed.a
exits 1 cusass dis --arch sm_250 --arch sm_90 mixed.a

check the plain listing has the kernels and text that cuobjdump has
squeeze() { sed -n 's/.*Function : /.kernel /; s/ *\/\* 0x.*//; s/  */ /g; s/^ //; /^\/\*\|^.kernel/p'; }
squeeze <"$CUBINS/sm_90.cuobjdump" >expected
cusass dis --plain --arch sm_90 "$CUBINS/zstd.fatbin" | squeeze | diff expected -

check ABI 7
cp "$CUBINS/sm_90.cubin" old.cubin
poke old.cubin 7 '\63\7'
poke old.cubin 48 '\132\15\132\0'
exits 0 cusass dis --plain old.cubin
contains stdout '.arch sm_90a'
squeeze <stdout | diff expected -

check threads keep the order of many cubins
cat "$CUBINS/zstd.fatbin" "$CUBINS/lz4.fatbin" >many
for _ in 1 2 3 4 5; do cat many many >twice && mv twice many; done
cusass dis --arch sm_90 -j 1 many >one-thread
equal "$(grep -c '^.kernel saxpy' one-thread)" 64
cusass dis --arch sm_90 -j 4 many | cmp - one-thread
refuses 'No space left' cusass dis --arch sm_90 -j 4 --plain many -o /dev/full

check JSON
cusass dis --json --kernel outer "$CUBINS/sm_90.cubin" | grep '"address":176,' >load
contains load '{"cubin":"sm_90.1.sm_90.cubin","arch":"sm_90","kernel":"outer","address":176,'
contains load "\"word\":\"0x$(listed_words "$CUBINS/sm_90.cuobjdump" | grep '0000000406087981$')\""
contains load '"text":"LDG.E.128 R8, desc[UR4][R6.64] ;"'
contains load '"mnemonic":"LDG","modifiers":["E","128"],"guard":null'
contains load '"desc[UR4][R6.64]","descriptor":4,"reg":6,"ureg":255,"offset":0,"suffix":".64"}'
contains load '"writes":["R8","R9","R10","R11"]}'
cusass dis --json --kernel branches "$CUBINS/sm_90.cubin" >objects
contains objects '"guard":{"kind":"P","reg":0,"not":true}'
contains objects '{"kind":"target","text":"0x260","value":608}'
contains objects '{"kind":"int","text":"0x7fc00001","value":2143289345}'
contains objects '{"kind":"int","text":"-0x100","value":-256}'
contains objects '{"kind":"float","text":"2","value":2}'
contains objects '{"kind":"constant","text":"c[0x2][R0+0x18]","bank":2,"reg":0,"ureg":255,"offset":24}'

check a name cannot break JSON, a listing or a path
cp "$CUBINS/sm_90.cubin" '.a "b.cubin'
poke '.a "b.cubin' $(($(offset_of '.a "b.cubin' .text.saxpy) + 6)) '"\n\\/\377'
exits 0 cusass dis --json '.a "b.cubin'
contains stdout '"cubin":"a__b.1.sm_90.cubin","arch":"sm_90","kernel":"\u0022\u000a\u005c/\u00ff",'
cusass dis '.a "b.cubin' | cusass as - --into '.a "b.cubin' -o back.cubin
cmp back.cubin '.a "b.cubin'
equal "$(cusass extract '.a "b.cubin')" a__b.1.sm_90.cubin
