#!/bin/sh
# rebuild.sh [OUTPUT [SM...]]: compiles kernels.cu with nvcc. The result is committed, so that the
# GPU test needs no CUDA toolkit. It holds no PTX, which a driver could run in place of our cubins.
set -eu
here=$(dirname "$0")
output=${1:-$here/kernels.fatbin}
[ $# -gt 1 ] || set -- "$output" 75 80 86 89 90a 100 120
shift
for sm; do
  shift
  set -- "$@" -gencode "arch=compute_$sm,code=sm_$sm"
done
nvcc -fatbin -Xfatbin -compress-all "$@" "$here/kernels.cu" -o "$output"
