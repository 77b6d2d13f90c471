#!/bin/sh
# Other tools' listings, and what their hex comments may supply.
# shellcheck disable=SC2016 # Listings have backticks.
. tests/listing/helpers.sh
needs sm90a

check dumps that lack bits get one message
rejects 'Triton' <"$SAMPLES/triton-prefix.sass"
rejects 'cuda-gdb' <"$SAMPLES/cuda-gdb.sass"
rejects 'Nsight Compute' <"$SAMPLES/ncu-source.csv"
cusass dis --json "$CUBINS/sm_90.cubin" | rejects 'this is JSON'
rejects 'this is PTX' <"$SAMPLES/cuasm-reloc.ptx"

sed -n '/Function : saxpy/,/\.\.\.\.\./p' "$CUBINS/sm_90.cuobjdump" >saxpy.sass
listed_words saxpy.sass >saxpy.words
# The two lines of the instruction at 0x30, and those of the next.
first=$(grep -n '/\*0030\*/' saxpy.sass | cut -d: -f1)

check a line that is commented out is gone
head -n $((first + 5)) saxpy.sass >short.sass
listed_words short.sass | sed 4d >expected
for edit in 's|\*/ \(.*;\)|*/ /* \1 */|' 's|\*/ .*;|*/|' 's|/\*0030.*;||' 's|^|//|' d; do
  sed "$first$edit" short.sass | assemble | same_words expected
done

check a name does not keep the number in the hex comments
cat >move.sass <<'TEXT'
/*0000*/ MOV R6, 0x1a0 ; /* 0x000001a000067802 */
                         /* 0x000fe20000000f00 */
TEXT
sed 's/0x1a0/`(retrun)/' move.sass | rejects "'retrun' is no label"
sed 's/0x1a0/32@lo(other)/' move.sass | rejects "'other' is no label"
sed 's/32@lo(table)/32@lo(other)/' "$CUBINS/sm_90a_relocatable.nvdisasm" >other.sass
rejects "'other' is no label" <other.sass
refuses other cusass as --into "$CUBINS/sm_90a_relocatable.cubin" other.sass -o never.cubin

check another mnemonic does not inherit the control fields
sed 's/FFMA R7, .*;/MUFU.RCP R7, R2 ;/' saxpy.sass >other.sass
rejects 'the hex comments belong to another instruction, [B--2---:R-:W-:Y:S05] FFMA' <other.sass
sed 's/MUFU/[B--2---:R-:W3:-:S02] MUFU/' other.sass | assemble >/dev/null
cusass dis -b sm90a out.bin | grep -qF '[B--2---:R-:W3:-:S02] MUFU.RCP R7, R2'

check a line does not take the second comment of another
cat >loads.sass <<'TEXT'
/*0000*/ LDG.E R2, desc[UR4][R2.64] ; /* 0x0000000402027981 */
                                      /* 0x000ea2000c1e1900 */
/*0010*/ LDG.E R7, desc[UR4][R4.64] ; /* 0x0000000404077981 */
                                      /* 0x000ee2000c1e1900 */
TEXT
lines() { for n in "$@"; do sed -n "${n}p" "$LINES_OF"; done; }
LINES_OF=loads.sass
lines 3 2 1 4 | rejects "may be another line's" "may be another line's"
LINES_OF=saxpy.sass
around() { sed "$first,\$d" saxpy.sass && lines "$@" && sed "1,$((first + 3))d" saxpy.sass; }
around $((first + 2)) $((first + 1)) "$first" $((first + 3)) >halves.sass
exits 1 cusass as -b sm90a halves.sass -o never.bin
refuses 'hex comment' cusass as --allow-hazards --into "$CUBINS/sm_90.cubin" halves.sass -o never.cubin
sed '4{h;d};5G' saxpy.words >expected
around $((first + 2)) $((first + 3)) "$first" $((first + 1)) | assemble | same_words expected

check "CuAssembler's offset labels, and its older prefix"
equal "$(assemble <<'TEXT'
	.section	.text.k,"ax",@progbits
	.__section_name         0x40
	.align	128
  k:
.CUASM_OFFSET_LABEL.k.EIATTR_COOP_GROUP_INSTR_OFFSETS.#:
      [B------:R-:W-:-:S05]         /*0000*/               @P0 BRA 208 ;
.CUASM_OFFSET_LABEL.k.EIATTR_COOP_GROUP_INSTR_OFFSETS.#:
      [R---:B------:R-:W-:-:S02]    /*0010*/  FSEL R9, R0, 0Ffff00000, P2 ;
TEXT
)" '000fea00038000000000000000300947
040fe40001000000fff0000000097808'

needs sm75 sm86 sm120

check the samples give the words in their comments
for name in uniform-address old-nvdisasm-arch sched-notes-hex names-hidden-in-13; do
  listed_words "$SAMPLES/$name.sass" >expected
  cusass as "$SAMPLES/$name.sass" -o - | words - | same_words expected
done

check scheduling notes alone give the control fields
listed_words "$SAMPLES/sched-notes-hex.sass" >expected
echo 000fc000000000000000000000007918 >>expected
{ sed 's|/\* 0x.*||' "$SAMPLES/sched-notes-hex.sass" && echo '/*0040*/ NOP;'; } |
  cusass as - -o - | words - | same_words expected

check "CuAssembler's files"
equal "$(cusass as "$SAMPLES/cuasm-arch.cuasm" -o - | words -)" 000fea0003800000000000000000794d
cusass as --into "$SAMPLES/cuasm-reloc.cubin" "$SAMPLES/cuasm-reloc.cuasm" -o - |
  cmp - "$SAMPLES/cuasm-reloc.cubin"
