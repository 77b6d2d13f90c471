#!/bin/sh
# What compilers make of typed calls, as C11 and as C++17: misuse fails, and constants fold.
. tests/support/shell.sh

have_set sm90a || { skip 'all: no sm90a in this build' && exit; }

# Each line is the compiler's message, a wrong call, and the same call mended.
cat >cases <<'END'
takes these operands|FFMA(c, r, r, r)|FFMA(c, r, r, r, r)
takes these operands|FFMA(c, r, r, r, r, r)|FFMA(c, r, r, r, r)
takes these operands|FFMA(c, p, r, r, r)|FFMA(c, r, r, r, r)
takes these operands|FFMA(c, r, ur, r, r)|FFMA(c, r, r, ur, r)
takes these operands|FFMA(c, r, r, cusass_I(1), r)|FFMA(c, r, r, cusass_F(1), r)
takes these operands|LDS(c, r, cusass_GLOBAL(ur, r, 0))|LDS(c, r, cusass_MEM(r, 0))
takes these operands|BRA(c, cusass_I(16))|BRA(c, cusass_TARGET(16))
a modifier of FFMA|FFMA(c, r, r, r, r, cusass_MOD(64))|FFMA(c, r, r, r, r, cusass_MOD(RZ))
a modifier of FFMA|FFMA(c, r, r, r, r, cusass_MOD(RM), cusass_MOD(RZ))|FFMA(c, r, r, r, r, cusass_MOD(SAT), cusass_MOD(RZ))
a modifier of ISETP|ISETP(c, p, p, r, r, p, cusass_MOD(GE))|ISETP(c, p, p, r, r, p, cusass_MOD(OR), cusass_MOD(GE))
a modifier of MUFU|MUFU(c, r, cusass_F(1), cusass_MOD(RCP), cusass_MOD(F16))|MUFU(c, r, r, cusass_MOD(RCP), cusass_MOD(F16))
a modifier of LDG_E|LDG_E(c, r, cusass_GLOBAL(ur, r, 0), cusass_MOD(E))|LDG(c, r, cusass_MEM(r, 0), cusass_MOD(E))
CUSASS_ID_FZT|FFMA(c, r, r, r, r, cusass_MOD(FZT))|FFMA(c, r, r, r, r, cusass_MOD(FTZ))
kind of guard|FFMA(c, r, r, r, r, cusass_IF(cusass_UP(0)))|UMOV(c, ur, ur, cusass_IF(cusass_UP(0)))
given twice|NOP(c, cusass_IF(p), cusass_IF(p))|NOP(c, cusass_IF(p))
given twice|NOP(c, cusass_STALL(1), cusass_STALL(2))|NOP(c, cusass_STALL(1), cusass_WAIT(1), cusass_WAIT(2))
need either cusass_STALL|NOP(c, cusass_WAIT(1))|NOP(c, cusass_CONTROL(control))
need either cusass_STALL|NOP(c, cusass_CONTROL(control), cusass_STALL(1))|NOP(c)
error|MOV(c, r, CUSASS_RZ)|MOV(c, r, cusass_RZ)
error|MOV(c, r, cusass_r(1))|MOV(c, r, cusass_R(cusass_NUMBER(r) + 1))
error|MOV(c, r, cusass_I(1.5))|MOV(c, r, cusass_I(UINT64_C(1)))
error|MOV(c, r, cusass_R(p))|MOV(c, r, cusass_R(-1))
error|LDS(c, r, cusass_MEM(ur, 0))|LDS(c, r, cusass_MEM_UR(ur, 0))
error|LDS(c, r, cusass_MEM(r, 0.5))|LDS(c, r, cusass_MEM(cusass_SUFFIX(r, X4), sizeof r))
error|FFMA(c, r, cusass_NOT(r), r, r)|FFMA(c, r, cusass_NEG(r), cusass_NEG(cusass_CONST(0, 0)), r)
error|NOP(c, cusass_IF(cusass_NEG(p)))|NOP(c, cusass_IF(cusass_NOT(p)))
error|NOP(c, cusass_IF(r))|NOP(c, cusass_MOD_BY_ID(0))
END

# program HEADERS: makes the statements on standard input a function.
program() {
  for header in $1; do echo "#include \"$header.h\""; done
  echo 'void f(cusass_code *c, cusass_reg r, cusass_ureg ur, cusass_pred p, cusass_control control);'
  echo 'void f(cusass_code *c, cusass_reg r, cusass_ureg ur, cusass_pred p, cusass_control control) {'
  echo '(void)c, (void)r, (void)ur, (void)p, (void)control;'
  cat
  echo '}'
}

cat >constant.c <<'END'
#include "DSETP.h"
#include "F2F.h"
#include "FFMA.h"
uint64_t high_half(void) {
  cusass_word words[3];
  cusass_code code = cusass_code_begin(NULL, words, 3);
  cusass_sm90a_DSETP(&code, cusass_IF(cusass_NOT(cusass_P(2))), cusass_P(1), cusass_PT,
                     cusass_NEG(cusass_R(4)), cusass_CONST(3, 0x10), cusass_P(5), cusass_MOD(GE),
                     cusass_MOD(AND), cusass_STALL(1), cusass_NO_YIELD);
  cusass_sm90a_F2F(&code, cusass_R(4), cusass_R(2), cusass_MOD(F64_F32));
  cusass_sm90a_FFMA(&code, cusass_RZ, cusass_RZ, cusass_F(0x1p-130), cusass_RZ);
  return cusass_code_end(&code) ? 0 : words[0].hi;
}
END

# compile ARGUMENTS: with the compiler at hand.
compile() {
  # shellcheck disable=SC2086 # a command with its options
  $compiler -Wall -Wextra -Wpedantic -Wconversion -Wshadow -I"$ROOT/runtime" -I"$OUT/sm90a" "$@"
}

for compiler in "$CC -std=c11 -xc" "${CXX:-c++} -std=c++17 -xc++" ${OTHER_COMPILERS:+'clang -std=c11 -xc' 'clang++ -std=c++17 -xc++'}; do
  command -v "${compiler%% *}" >/dev/null || { skip "$compiler: not installed" && continue; }
  check "$compiler: the mended calls compile without a warning"
  sed 's/.*|\(.*\)/cusass_sm90a_\1;/' cases | program cusass_sm90a_typed >good.c
  compile -Werror -fsyntax-only good.c

  while IFS='|' read -r message wrong _; do
    check "$compiler: $wrong does not compile"
    echo "cusass_sm90a_$wrong;" | program "${wrong%%[_(]*} LDG LDS" >wrong.c
    exits 1 compile -w -fsyntax-only wrong.c
    grep 'error' stderr >errors
    contains errors "$message"
  done <cases

  check "$compiler: ignoring the buffer's status draws a warning"
  echo 'cusass_code_end(c);' | program NOP >ignored.c
  exits 0 compile -c ignored.c
  contains stderr 'unused-result'

  check "$compiler: constant calls fold to constant words"
  compile -Werror -O2 -S constant.c
  grep -qiE '4470614327976192|fe20002f26100' constant.s || fail 'the word is no constant'
  lacks constant.s cusass_
done

check "one file can hold every set's calls"
for set in $SETS; do echo "#include \"$OUT/$set/cusass_${set}_typed.h\""; done >sets.c
compiler="$CC -std=c11"
compile -Werror -fsyntax-only sets.c
