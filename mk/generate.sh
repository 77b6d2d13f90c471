#!/bin/sh
# generate.sh GENERATOR SPEC OUT SET FRAGMENT
# Regenerates OUT/SET if anything that it depends on has changed, and lists its sources for make.
set -eu
generator=$1 spec=$2 out=$3 set=$4 fragment=$5

if [ ! -d "$spec/$set" ]; then
  echo "$spec/$set: error: no such set; there are: $(cd "$spec" && echo */ | tr -d /)" >&2
  exit 1
fi

# Sizes and times show an edit, a removal, and an old file moved in.
state() {
  ls -lL --full-time "$generator" "$spec"/*/ "$out/$set/" 2>&1 | cksum
}
if [ -f "$fragment" ] && [ "$(state)" = "$(cat "$fragment.state" 2>/dev/null)" ]; then
  exit 0
fi

echo "  GEN $out/$set"
"$generator" "$spec/$set" -o "$out/$set"
mkdir -p "$(dirname "$fragment")"
{
  echo "SOURCES_$set := $(sed '/^#/d' "$out/$set/sources.txt" | tr '\n' ' ')"
  echo "PARENT_$set := $(sed -n 's/^# parent //p' "$out/$set/sources.txt")"
} >"$fragment.new"
if cmp -s "$fragment.new" "$fragment"; then rm "$fragment.new"; else mv "$fragment.new" "$fragment"; fi
state >"$fragment.state"
