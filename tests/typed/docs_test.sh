#!/bin/sh
# Runs the example in docs/encoders.md, as C and as C++.
. tests/support/shell.sh

have_set sm90a || { skip 'all: no sm90a in this build' && exit; }

blocks encoders
for compiler in "$CC -std=c11 -xc" "${CXX:-c++} -std=c++17 -xc++"; do
  command -v "${compiler%% *}" >/dev/null || { skip "$compiler: not installed" && continue; }
  check "$compiler: the example prints the block that follows it"
  cp encoders-1.c example.c
  $compiler -O2 -Wall -Wextra -Wpedantic -Wconversion -Werror -I"$ROOT/runtime" -I"$OUT/sm90a" example.c \
    -xnone "$BUILD/libcusass.a" -o example
  ./example | diff - encoders-2.text
done
