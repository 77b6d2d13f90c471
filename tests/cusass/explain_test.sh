#!/bin/sh
# `cusass explain` and `cusass forms`. Positions are those of spec/sm90a_published/DSETP.txt, mended.
. tests/cubins/helpers.sh
needs sm90a_published
explain() { cusass explain -b sm90a_published "$@" | tr -s ' '; }
WORD=000fe20002f2610000c004000400a62a

check a word is drawn
explain $WORD >drawn
contains drawn '[B------:R-:W-:-:S01] @!P2 DSETP.GE.AND P1, PT, -R4, c[0x3][0x10], P5 ;'
equal "$(grep -A2 '^0 8 16 24$' drawn)" '0 8 16 24
0 1 0 1 0 1 0 0 0 1 1 0 0 1 0 1 0 0 0 0 0 0 0 0 0 0 1 0 0 0 0 0
= = = = = = = = = = = = a a a a = = = = = = = = e e e e e e e e'
contains drawn 'a guard 12-15 @!P2'
contains drawn 'b modifiers 74-79 .GE.AND'
contains drawn 'c operand 0 81-83 P1'
contains drawn 'f operand 3 40-58 c[0x3][0x10]'
contains drawn 'write barrier 110-112 none'

check each spelling gives the same drawing
explain 0x$WORD | cmp - drawn
explain '/* 0x00c004000400a62a */' '/* 0x000fe20002f26100 */' | cmp - drawn
explain --control '[B------:R-:W-:-:S01]' '@!p2 dsetp.ge.and p1,pt,-r4,c[3][16],p5' | cmp - drawn
explain 'DSETP.GE.AND P1, PT, R4, R6, P5' | grep -q 'only an example'

check undecodable words
explain 000fe20002f2610000c004000400a62b >drawn
contains drawn 'The nearest form is DSETP P, P, R, c[I][I], P.'
contains drawn '! differing 0 '
explain 000ffe0002f2610000c004000400a62a | grep -qF '! at fault 105-109 stall and yield: illegal'

check text that does not assemble
refuses "<argument>:1:6: error: modifiers" cusass explain -b sm90a_published DSETP.GQ.AND P1, PT, R4, R6, P5
contains stderr "at '.GQ'; nearest: .EQ, .GT, .GE; DSETP P, P, R, R, P takes {"

check colour
escape=$(printf '\033')
lacks drawn "$escape"
if script -qec true /dev/null >/dev/null 2>&1 </dev/null; then
  for NO_COLOR in '' 1; do
    export NO_COLOR
    script -qec "cusass explain -b sm90a_published $WORD" /dev/null >"terminal$NO_COLOR" </dev/null
  done
  contains terminal "${escape}["
  contains terminal1 DSETP
  lacks terminal1 "$escape"
else
  skip 'colour: no terminal can be made'
fi

check forms
exits 0 cusass forms -b sm90a_published
equal "$(grep -c '^    C: ' stdout)" 16
equal "$(cusass forms -b sm90a_published 'dsetp_*_r_r_p' | sed 's/{.MIN.*MAX}/{..}/')" \
  'DSETP P, P, R, R, P
    modifiers: {..} {.AND|.OR|.XOR}
    C: cusass_sm90a_published_encode_DSETP_P_P_R_R_P, cusass_sm90a_published_decode_DSETP_P_P_R_R_P'
cusass forms i2i | grep -qx '# sm90a_published'
refuses "no mnemonic or form matches 'FROB'" cusass forms FROB
