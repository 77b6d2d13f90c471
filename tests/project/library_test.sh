#!/bin/sh
# Runs the program of docs/library.md against the shared libraries.
. tests/support/shell.sh
have_set sm90a || skip_all 'no sm90a in this build'

blocks library
set -- -I"$ROOT/runtime" -I"$OUT/sm90a" -I"$ROOT/lib"
for folder in "$ROOT"/lib/*/; do set -- "$@" -I"$folder"; done
$CC -std=c11 -Wall -Wextra -Werror "$@" library-1.c -L"$BUILD" -lcusass_lib -lcusass -o clock

check 'each kernel gains one instruction, and no hazard'
kernels=$ROOT/tests/gpu/kernels.fatbin
exits 0 env LD_LIBRARY_PATH="$BUILD" ./clock "$kernels" timed.fatbin
exits 0 cusass check --arch sm_90 timed.fatbin
equal "$(cusass dis --plain --arch sm_90 timed.fatbin | grep -c '^/\*0000\*/ CS2R')" \
  "$(grep -c '^KERNEL(' "$ROOT/tests/gpu/kernels.cu")"
