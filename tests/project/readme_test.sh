#!/bin/sh
# Runs the README's examples.
. tests/support/shell.sh
have_set sm90a || skip_all 'no sm90a in this build'

blocks README "$ROOT/README.md"
ln -s "$BUILD" build
ln -s "$ROOT/examples" .

check 'the C example prints the block that follows it, from the vendored pair'
project_make vendor DEST="$WORK/pair" ARCHS=sm90a
$CC -std=c11 -Wall -Wextra -Werror -Ipair README-1.c pair/cusass.c -o example
./example | diff - README-2.text

check 'the commands print the block that follows them'
sh -e README-3.sh 2>&1 | diff - README-4.text
