#!/bin/sh
# Runs edited, reassigned, rebuilt and repacked kernels on the first GPU, and compares their output
# with that of ptxas's own. It needs only the built programs: no compiler and no CUDA toolkit.
. tests/support/shell.sh
# shellcheck source=tests/gpu/prepare.sh
. "$ROOT/tests/gpu/prepare.sh"
deadline=$(($(date +%s) + 420))
failures=0

# No run may take over 20 seconds, and none starts after the deadline.
limited() {
  [ "$(date +%s)" -lt $deadline ] || fail 'out of time'
  timeout -k 2 20 "$@"
}

run() {
  case $1 in
  repacked*) limited "$arch/$1" - "$2" ;;
  *) limited "$LAUNCH" "$arch/$1.cubin" "$2" ;;
  esac
}

failed() { failures=$((failures + 1)) && printf ' %9s' FAILED; }

check 'starting the driver'
status=0
gpu=$(limited "$LAUNCH") || status=$?
[ $status = 0 ] || [ $status = 77 ] || fail 'the CUDA driver is there, but does not start'
archs=$(cusass list --json "$FATBIN" | sed 's/.*"arch":"\([^"]*\)".*/\1/' | uniq)
if have_set sm90a; then prepare_examples; fi

if [ $status = 77 ]; then
  for arch in $archs; do if have_set "sm${arch#sm_}"; then prepare "$arch"; fi; done
  echo "$0: built and checked the cubins, but ran none: there is no CUDA driver or no GPU"
  trap 'rm -rf "$WORK"' EXIT
  exit 0
fi

# A GPU runs the cubins of its major version, up to its own minor version.
arch=$(echo "$archs" | grep "^${gpu%?}[0-${gpu#"${gpu%?}"}]a*\$" | sort | tail -n 1)
[ -n "$arch" ] || fail "kernels.fatbin has no code for $gpu; see tests/gpu/rebuild.sh"
prepare "$arch"

check 'the control, a kernel with a changed sign, gives other output'
original=$(run compiled axpy)
for control in control repacked-control; do
  result=$(run $control axpy)
  [ "${result% *}" != "${original% *}" ] || fail "$control gives the original's output"
done

check "the variants give the output of ptxas's kernels"
variants='nops assigned rebuilt repacked'
echo "$arch on $gpu: ptxas's time in microseconds, and each variant's time over that"
# shellcheck disable=SC2086 # a list of names
printf '%-18s %9s %9s %9s %9s %9s\n' kernel ptxas $variants
while read -r kernel; do
  original=$(run compiled "$kernel")
  printf '%-18s %9s' "$kernel" "${original#* }"
  for variant in $variants; do
    if result=$(run "$variant" "$kernel") && [ "${result% *}" = "${original% *}" ]; then
      echo "$result $original" | awk '{ printf " %9.2f", $2 / $4 }'
    else failed; fi
  done
  echo
done <"$arch/kernels"

if [ "$gpu" = sm_90 ]; then
  for example in $EXAMPLES jit; do
    printf '%s: ' "$example"
    set -- "$LAUNCH" --example "$example.cubin" "$example"
    [ "$example" != jit ] || set -- "$BUILD/examples/jit" 'a*x+y*y'
    if limited "$@"; then echo passed; else failed && echo; fi
  done
else
  skip 'the examples, which are written for sm_90'
fi
[ $failures = 0 ] || fail "$failures runs failed"
