#!/bin/sh
# The views, against what NVIDIA's tools show for sm_90.cubin. rebuild.sh recorded that.
. tests/views/digests.sh
. tests/cubins/helpers.sh
needs sm90a
cubin=$ROOT/tests/views/sm_90.cubin
SUM='void demo::sum<32>(float const*, float*, int, int)' # as c++filt has it

for view in resources lines graph live; do
  check "$view"
  "our_$view" "$cubin" | diff "${cubin%.cubin}.$view" -
done

check a listing with every view still assembles
cusass dis --hex --lines --live "$cubin" | cusass as - --into "$cubin" -o - | cmp - "$cubin"

check lines in JSON, and code without lines
cusass dis --json --lines "$cubin" | grep '"address":592,.*FMUL' | grep -qF '"file":"/tmp/views/kernels.cu","line":3'
exits 0 cusass dis --lines "$CUBINS/sm_90.cubin"
contains stderr 'compile it with -lineinfo'

check loops are marked
cusass dis --cfg --kernel '*sum*' "$cubin" >graph
equal "$(grep 'color=red' graph | awk '{ print $1 $2 $3 }' | xargs)" 'b0120->b00e0 b01f0->b01f0 b02b0->b0190'
contains graph 'b01f0 [label="loop, depth 2'
contains graph 'label="damp(float):'

check C++ names
for command in dis list 'dis --cfg' 'stats --uses MUFU'; do
  # shellcheck disable=SC2086
  cusass $command "$cubin" | grep -qF "$SUM"
done
for pattern in "$SUM" demo::sum 'demo::sum<32>' '_ZN4demo*' damp _Z4dampf 'damp(float)'; do
  equal "$(cusass list --json --kernel "$pattern" "$cubin" | cut -d'"' -f16)" _ZN4demo3sumILi32EEEvPKfPfii
done
refuses 'no kernel matches' cusass list --kernel 'demo::sum<64>' "$cubin"

check names stay text
cp "$cubin" odd.cubin
poke odd.cubin $(($(offset_of odd.cubin .text.spill) + 6)) '"\033\\&\n'
poke odd.cubin $(($(offset_of odd.cubin .text._ZN4demo) + 10)) '"\033\\\n'
poke odd.cubin "$(offset_of odd.cubin kernels.cu)" '"\033\\\n*/'
for command in 'dis --lines' 'dis --lines --cfg' 'dis --lines --json' list 'list --json' stats \
  'stats --json' "diff $cubin"; do
  # shellcheck disable=SC2086
  cusass $command odd.cubin >text || [ "${command%% *}" = diff ]
  contains text 'u001b'
  lacks text "$(printf '\033')"
done
cusass dis --lines odd.cubin | cusass as - --into odd.cubin -o - | cmp - odd.cubin
if command -v dot >/dev/null; then
  cusass dis --lines --cfg odd.cubin | dot -Tsvg 2>complaints >graphs.svg
  equal "$(grep -c '<svg' graphs.svg) $(cat complaints)" '2 '
else
  skip 'rendering, for lack of Graphviz'
fi

check "stats counts what cuobjdump lists"
sed -n 's|^ */\*[0-9a-f]\{4\}\*/ *\(@[!A-Z0-9]* \)\{0,1\}\([A-Z0-9]*\).*|\2|p' "$CUBINS/sm_90.cuobjdump" |
  sort | uniq -c | awk '{ print $2, $1 }' >expected
cusass stats "$CUBINS/sm_90.cubin" | awk '/^[A-Z].*%/ { print $1, $2 }' | sort | diff expected -
cusass stats "$CUBINS/sm_90.cubin" "$CUBINS/sm_90.cubin" | grep -q '^6 kernels, 336 instructions$'

check "spills: ptxas -v reports 48 bytes each way, and nvdisasm shows 11 STL and 11 LDL"
cusass stats "$cubin" | grep -q '^ *22 *11 *11 *56  sm_90.1.sm_90.cubin  spill$'
cusass stats --json --kernel spill "$cubin" | grep -qF '"spills":22,"local_loads":11,"local_stores":11,'

check the kernels that use an instruction
uses() { cusass stats --uses "$1" "$CUBINS/sm_90.cubin" | awk '{ print $1, $3 }' | xargs; }
equal "$(uses ldg.128)" '1 outer'
equal "$(uses 'LDG.64.E')" '2 outer'
equal "$(uses 'FF*')" '4 outer 1 saxpy'
refuses "no mnemonic matches 'LGD'" cusass stats --uses LGD "$cubin"
