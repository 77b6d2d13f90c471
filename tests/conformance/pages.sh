#!/bin/sh
# pages.sh ARCHIVE: generates a set from all the published pages, and compares it with nvdisasm.
# The archive holds text/ and html/. `make conformance-pages` sets the variables.
set -eu
if [ ! -f "$1" ]; then
  echo "pages: skipped, since there is no $1; set PAGES to the archive"
  exit 0
fi
work=$BUILD/conformance/pages name=sm90a_pages
rm -rf "$work/spec"
mkdir -p "$work/spec"
tar -xf "$1" -C "$work/spec"
mv "$work/spec/text" "$work/spec/$name"

fail() {
  echo "pages: error: $*; the logs are in $work" >&2
  exit 1
}

figure() { awk -v name="$1" '$2 == name { print $3 }' "$work/figures"; }

"$BUILD/cusass-gen" --diff "$work/spec/$name" "$work/spec/html" >"$work/html.log" ||
  fail "a page cannot be read"
[ ! -s "$work/html.log" ] || fail "the text and the HTML give different forms"

judge=$work/build/conformance/judge
make SPEC="$work/spec" OUT="$work/out" BUILD="$work/build" ARCHS=$name CFLAGS=-O1 SET_CFLAGS=-O0 \
  "$judge" "$work/build/cusass" >"$work/make.log" 2>&1 || fail "the set does not build"

"$judge" $name forms 100 >"$work/figures" 2>"$work/forms.log" ||
  fail "nvdisasm reads a random word differently"
"$judge" $name encoders 100 >>"$work/figures" 2>"$work/encoders.log" ||
  fail "an encoder wrote a word that nvdisasm reads differently"
drawn=$(awk '/^key:/ { n++ } END { print n }' "$work/spec/$name"/*.txt)
echo "pages: $(figure forms.count) of $drawn forms emitted, the same from text and from HTML"
echo "pages: nvdisasm prints all $(figure forms.legal) random words as we do"
[ $((100 * $(figure forms.count))) -ge $((85 * drawn)) ] || fail "under 85% are emitted"

# Every word of cuRAND, as often as it occurs. Words without a form are expected, so the judge fails.
cuobjdump -sass -arch sm_90 "$CUDA_LIB/libcurand.so" |
  awk '/\/\* 0x/ { if (low) print ".inst " $(NF - 1) substr(low, 3); low = low ? "" : $(NF - 1) }' |
  "$work/build/cusass" as -b $name - -o "$work/curand.bin"
"$judge" $name real "$work/curand.bin" >>"$work/figures" 2>"$work/real.log" || :
words=$(figure real.legal) decoded=$(figure real.decode)
differing=$((decoded - $(figure real.text)))
echo "pages: $decoded of cuRAND's $words words decoded, $differing to other text than nvdisasm's"
[ $((100 * decoded)) -ge $((58 * words)) ] || fail "under 58% are decoded"
[ $((1000 * differing)) -le "$decoded" ] || fail "over 1 in 1,000 differ"
