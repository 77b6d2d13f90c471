#!/bin/sh
# compile.sh NUMBER DIR: compiles our own kernels for sm_NUMBER into DIR/*.cubin.
set -eu
target=sm_$1 dir=$2 here=$(dirname "$0")
[ "$1" -lt 90 ] || target=${target}a
# CUDA 12.9, the last release for Volta, knows PTX up to 8.8.
[ "$1" -lt 75 ] && version=8.8 || version=9.0
mkdir -p "$dir"

for patterns in "$here"/*.patterns; do
  stem=$dir/$(basename "$patterns" .patterns)
  awk -v target="$target" -v version="$version" -f "$here/expand.awk" "$patterns" >"$stem.ptx"
  # The patterns also spell statements that a target lacks, or that do not exist: drop those.
  until ptxas -w -arch "$target" "$stem.ptx" -o "$stem.cubin" 2>"$stem.log"; do
    sed -n 's/.*, line \([0-9]*\); \(error\|fatal\) .*/\1/p' "$stem.log" >"$stem.refused"
    awk 'FILENAME == ARGV[1] { refused[$1]; next } !(FNR in refused && /^\{/)' \
      "$stem.refused" "$stem.ptx" >"$stem.kept"
    if cmp -s "$stem.kept" "$stem.ptx"; then
      cat "$stem.log" >&2
      exit 1
    fi
    mv "$stem.kept" "$stem.ptx"
  done
done

# What ptxas says of stack sizes and ignored statements does not matter here.
exec 3>&2 2>"$dir/control.log"
trap '[ $? = 0 ] || cat "$dir/control.log" >&3' EXIT
nvcc -arch "$target" -ptx -rdc=true "$here/control.cu" -o "$dir/control.ptx"
nvcc -w -arch "$target" -cubin -G "$here/control.cu" -o "$dir/control-debug.cubin"
ptxas -w -arch "$target" "$dir/control.ptx" -o "$dir/control.cubin"
ptxas -w -arch "$target" -c "$dir/control.ptx" -o "$dir/control-relocatable.cubin"
ptxas -w -arch "$target" -O0 "$dir/warp.ptx" -o "$dir/warp-unoptimised.cubin"
