# shellcheck shell=sh
# Sourced after shell.sh. Builds and checks everything that the GPU test loads.

FATBIN=$ROOT/tests/gpu/kernels.fatbin
LAUNCH=$BUILD/tests/launch
PREFIX='\[B[-0-9]*:R.:W.:.:S[0-9]*\] '

strew_nops() {
  awk 'BEGIN { seed = 1 } /^\/\*[0-9a-f]+\*\// && (seed = seed * 75 % 65537) % 5 == 0 {
    print "[B------:R-:W-:-:S01] NOP ;" } { print }' "$1"
}

# prepare ARCH: writes the compiled cubin, its variants and the control into the folder ARCH.
prepare() {
  check "the cubins for $1"
  mkdir "$1"
  cusass extract --arch "$1" "$FATBIN" -o - >"$1/compiled.cubin"
  cusass dis "$1/compiled.cubin" -o "$1/compiled.sass"
  strew_nops "$1/compiled.sass" >"$1/nops.sass"
  sed "s/$PREFIX//" "$1/compiled.sass" >"$1/assigned.sass"
  sed '/^\.kernel axpy/,/^\.kernel/ s/\(FFMA .*\), R/\1, -R/' "$1/compiled.sass" >"$1/control.sass"
  for variant in nops assigned control; do
    exits 0 cusass as "$1/$variant.sass" --into "$1/compiled.cubin" -o "$1/$variant.cubin"
    ! cmp -s "$1/compiled.cubin" "$1/$variant.cubin" || fail "$1/$variant.cubin is unchanged"
  done
  exits 0 cusass as "$1/compiled.sass" -o "$1/rebuilt.cubin"
  exits 0 cusass as "$1/assigned.sass" --into "$LAUNCH" -o "$1/repacked"
  exits 0 cusass as "$1/control.sass" --into "$LAUNCH" -o "$1/repacked-control"
  for binary in "$1"/*.cubin "$1/repacked"; do exits 0 cusass check --arch "$1" "$binary"; done
  cusass list --json "$1/compiled.cubin" | sed 's/.*"kernel":"\([^"]*\)".*/\1/' | sort >"$1/kernels"
  [ "$(wc -l <"$1/kernels")" -ge 20 ] || fail "$1 has too few kernels"
}

prepare_examples() {
  check 'the examples'
  for example in $EXAMPLES; do
    exits 0 cusass as "$ROOT/examples/$example.sass" -o "$example.cubin"
    exits 0 cusass check "$example.cubin"
  done
}
EXAMPLES='saxpy block_sum latency'
