#!/bin/sh
# Runs docs/walk-throughs.md.
. tests/cubins/helpers.sh
needs sm90a

ln -s "$ROOT/tests" "$ROOT/runtime" "$ROOT/examples" .
ln -s "$BUILD" build
ln -s "$OUT" out
blocks walk-throughs

for number in $(find . -name 'walk-throughs-*.sh' | tr -dc '0-9\n' | sort -n); do
  check "block $number prints the block that follows it"
  sed "s|^cc |$CC |" "walk-throughs-$number.sh" >step.sh
  sh -e step.sh | diff "walk-throughs-$((number + 1)).text" -
done

for excerpt in walk-throughs-*.c; do
  check "$excerpt stands in an example"
  case $(cat examples/ffma_control.c examples/jit_loop.c) in
  *"$(cat "$excerpt")"*) ;;
  *) fail "$(cat "$excerpt")" ;;
  esac
done
