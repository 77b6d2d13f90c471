#!/bin/sh
# A float or a pointer in place of an operand's integer does not compile.
. tests/support/shell.sh

# compiles LANGUAGE EXPRESSION
compiles() {
  printf '#include "cusass.h"\ncusass_operand make(int i) { return %s; }\n' "$2" |
    $CC -x "$1" -w -fsyntax-only -I"$ROOT/runtime" - 2>/dev/null
}

languages=c
if echo | $CC -x c++ -fsyntax-only - 2>/dev/null; then languages='c c++'; else skip 'C++: no compiler'; fi
for language in $languages; do
  check "integers compile as $language"
  compiles "$language" 'cusass_int(i ? 1 : 2)'
  compiles "$language" 'cusass_global(4U, i + 1, -16L)'
  for wrong in 'cusass_int(1.5)' 'cusass_int(i * 2.0f)' 'cusass_int("1")' 'cusass_r(2.0)' \
    'cusass_c(0, 16.0)' 'cusass_p(cusass_p(0))'; do
    if compiles "$language" "$wrong"; then fail "$wrong compiles as $language"; fi
  done
done
