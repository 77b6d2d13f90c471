#!/bin/sh
# check_modules.sh SM
# A new cubin made from the listing of compiled kernels must have ptxas's code, resources and
# attributes, as NVIDIA's tools show them. cusass and those tools are on PATH.
set -eu
sm=$1
source=$(cd "$(dirname "$0")" && pwd)/modules.cu
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

# One line for each attribute of a kernel, sorted. Symbols' numbers are left out, and so is the
# note that a parameter points to global memory, which only ptxas for sm_100 and later makes.
attributes() {
  awk '/^\./ { section = $1 } /Attribute:|^$|^\./ { if (line != "") print line; line = "" }
    section ~ /^\.nv\.info\./ && NF && !/^\.|<0x/ { $1 = $1; line = (line == "" ? section : line) " " $0 }' |
    sed 's/\(PARAM_CBANK.*Value:\) [^ ]*/\1/; s/ Space *: 0x[0-9a-f]*//' | sort
}

nvcc -cubin -arch="$sm" -Wno-deprecated-gpu-targets "$source" -o compiled.cubin
cusass dis compiled.cubin -o listing.sass
cusass as --cubin listing.sass -o new.cubin
for name in compiled new; do
  cuobjdump -res-usage $name.cubin | paste - - | tr -s ' \t' '\n' |
    awk '$1 == "Function" { getline kernel; next } { print kernel, $0 }' | sort >$name.resources
  cuobjdump -elf $name.cubin | attributes >$name.attributes
  nvdisasm -hex $name.cubin | sed -n 's|.*\(/\* 0x[0-9a-f]* \*/\).*|\1|p' >$name.code
done
fatbinary --create=new.fatbin -64 "--image3=kind=elf,sm=${sm#sm_},file=new.cubin"
cuobjdump -sass new.fatbin | sed -n 's|.*\(/\* 0x[0-9a-f]* \*/\).*|\1|p' | cmp - compiled.code
for part in code resources attributes; do
  [ -s compiled.$part ] || { echo "$sm: FAILED: no $part were read" && exit 1; }
  diff compiled.$part new.$part || { echo "$sm: FAILED: the $part differ" && exit 1; }
done
echo "$sm: $(grep -c '^\.kernel ' listing.sass) kernels have ptxas's code, resources and $(wc -l <new.attributes) attributes"
