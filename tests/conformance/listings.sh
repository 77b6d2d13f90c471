#!/bin/sh
# listings.sh RELEASE CUBIN...
# Checks that the listings of one release of nvdisasm and cuobjdump, in RELEASE/bin, give the words
# in their comments, and give each cubin back with --into. cusass is on PATH.
set -eu
release=$1
shift
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
listings=0 failures=0

gives_its_words() {
  sed -n 's|.*/\* 0x\([0-9a-f]\{16\}\) \*/.*|\1|p' "$work/listing" >"$work/halves"
  cusass as "$1" -o - | od -An -v -tx8 -w8 --endian=little | cut -c2- | cmp -s - "$work/halves"
}

gives_the_cubin() { cusass as --into "$cubin" "$1" -o - | cmp -s - "$cubin"; }

miss() {
  echo "$release: FAILED: $*"
  failures=$((failures + 1))
}

for cubin in "$@"; do
  for command in 'cuobjdump -sass' 'nvdisasm -hex' 'nvdisasm -hex -c -g -plr'; do
    # An older release refuses newer architectures and ELF ABIs.
    # shellcheck disable=SC2086
    PATH=$release/bin:$PATH $command "$cubin" >"$work/listing" 2>/dev/null || continue
    listings=$((listings + 1))
    case $command in
    *-plr) # This view leaves out code that cannot be reached, so it need only assemble.
      cusass as "$work/listing" -o "$work/words" || miss "$command $cubin"
      continue
      ;;
    esac
    gives_its_words "$work/listing" || miss "$command $cubin, as raw words"
    gives_the_cubin "$work/listing" || miss "$command $cubin, with --into"
    if grep -q '?trans' "$work/listing"; then
      # NVIDIA's text hides the bits of a NaN, so those lines keep their comments.
      sed '/NAN/{n;b;}; s|/\* 0x[0-9a-f]* \*/||' "$work/listing" >"$work/notes"
      gives_the_cubin "$work/notes" || miss "$command $cubin, from the scheduling notes alone"
    fi
  done
done
echo "$release: $listings listings of $# cubins, $failures failed"
[ "$listings" -gt 0 ] && [ "$failures" = 0 ]
