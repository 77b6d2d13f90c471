#!/bin/sh
# pages.sh ARCHIVE SM FORMS WORDS: generates a set from all the published pages of one architecture,
# and compares it with nvdisasm. It must have FORMS percent of the drawn forms, and decode WORDS
# percent of cuRAND. The archive holds html/, and perhaps text/. `make conformance-pages` sets the
# variables.
set -eu
sm=$2 name=sm$2_pages least_forms=$3 least_words=$4
if [ ! -f "$1" ]; then
  echo "$name: skipped, since there is no $1; set PAGES to the archives' folder"
  exit 0
fi
work=$BUILD/conformance/$name
rm -rf "$work/spec"
mkdir -p "$work/spec"
tar -xf "$1" -C "$work/spec"
mv "$work/spec/html" "$work/spec/$name"

fail() {
  echo "$name: error: $*; the logs are in $work" >&2
  exit 1
}

figure() { awk -v name="$1" '$2 == name { print $3 }' "$work/figures"; }

if [ -d "$work/spec/text" ]; then
  "$BUILD/cusass-gen" --diff --arch "sm_$sm" "$work/spec/$name" "$work/spec/text" \
    >"$work/text.diff" 2>"$work/text.log" || fail "a page cannot be read"
  [ ! -s "$work/text.diff" ] || fail "the text and the HTML give different forms"
  echo "$name: the text and the HTML give the same forms"
fi

DOCUMENTS="$work/spec/$name/[A-Z]*.html" "$BUILD/tests/gen/tabs" >"$work/tabs.log" ||
  fail "a lost or added tab changes a form"
echo "$name: $(grep ' slips: ' "$work/tabs.log")"

"$BUILD/cusass-probe" --verify "$work/spec/$name" >"$work/verify.log" 2>&1 ||
  fail "nvdisasm reads a form differently"

judge=$work/build/conformance/judge
make SPEC="$work/spec" OUT="$work/out" BUILD="$work/build" ARCHS="$name" CFLAGS=-O1 SET_CFLAGS=-O0 \
  "$judge" "$work/build/cusass" >"$work/make.log" 2>&1 || fail "the set does not build"

"$judge" "$name" forms 100 >"$work/figures" 2>"$work/forms.log" ||
  fail "nvdisasm reads a random word differently"
"$judge" "$name" encoders 100 >>"$work/figures" 2>"$work/encoders.log" ||
  fail "an encoder wrote a word that nvdisasm reads differently"
drawn=$(cat "$work/spec/$name"/*.html | grep -o 'distilled:' | wc -l)
echo "$name: $(figure forms.count) of $drawn forms emitted"
echo "$name: nvdisasm prints all $(figure forms.legal) random words as we do"
[ $((100 * $(figure forms.count))) -ge $((least_forms * drawn)) ] || fail "under $least_forms% are emitted"

# Every word of cuRAND, as often as it occurs. Words without a form are expected, so the judge fails.
cuobjdump -sass -arch "sm_${sm%a}" "$CUDA_LIB/libcurand.so" |
  awk '/\/\* 0x/ { if (low) print ".inst " $(NF - 1) substr(low, 3); low = low ? "" : $(NF - 1) }' |
  "$work/build/cusass" as -b "$name" - -o "$work/curand.bin"
"$judge" "$name" real "$work/curand.bin" >>"$work/figures" 2>"$work/real.log" || :
words=$(figure real.legal) decoded=$(figure real.decode)
differing=$((decoded - $(figure real.text)))
echo "$name: $decoded of cuRAND's $words words decoded, $differing to other text than nvdisasm's"
[ $((100 * decoded)) -ge $((least_words * words)) ] || fail "under $least_words% are decoded"
[ "$differing" = 0 ] || fail "some differ"
echo "$name: for $(figure real.wrong) of them, the text alone gives another word"
