#!/bin/sh
# generate.sh GENERATOR SPEC OUT SET FRAGMENT
# Regenerates OUT/SET if anything that it depends on has changed, and lists its sources for make.
set -eu
generator=$1 spec=$2 out=$3 set=$4 fragment=$5
list=$out/$set/sources.txt

if [ ! -d "$spec/$set" ]; then
  echo "$spec/$set: error: no such set; there are: $(cd "$spec" && echo */ | tr -d /)" >&2
  exit 1
fi

ancestry() {
  [ ! -f "$out/$1/sources.txt" ] || sed -n 's/^# ancestor //p' "$out/$1/sources.txt"
}

contents() (cd "$1" && cksum -- *)

state() {
  for folder in "$set" $(ancestry "$set"); do contents "$spec/$folder" || :; done 2>&1 | cksum
  { cksum <"$generator" && contents "$out/$set"; } 2>&1 | cksum
}
if [ -f "$fragment" ] && [ "$(state)" = "$(cat "$fragment.state" 2>/dev/null)" ]; then
  exit 0
fi

echo "  GEN $out/$set"
"$generator" "$spec/$set" -o "$out/$set"
mkdir -p "$(dirname "$fragment")"
{
  echo "NAME_$set := $(sed -n 's/^# header cusass_\(.*\)\.h$/\1/p' "$list")"
  echo "PARENT_$set := $(ancestry "$set" | head -n 1)"
  echo "SOURCES_$set := $(sed -e '/^#/d' -e "s|^|$set/|" -e 's|.*/\.\./||' "$list" | tr '\n' ' ')"
} >"$fragment.new"
cmp -s "$fragment.new" "$fragment" || cp "$fragment.new" "$fragment"
state >"$fragment.state"
