#!/bin/sh
# Runs the README's examples.
. tests/support/shell.sh

blocks README "$ROOT/README.md"
ln -s "$BUILD" build

if have_set sm90a_published; then
  check 'the commands print the block that follows them'
  sh -e README-1.sh | diff - README-2.text
fi

if have_set sm90a; then
  check 'the C example prints the block that follows it, from the vendored pair'
  project_make vendor DEST="$WORK/pair" ARCHS=sm90a >/dev/null
  $CC -std=c11 -Wall -Wextra -Werror -Ipair README-3.c pair/cusass.c -o example
  ./example | diff - README-4.text
fi
