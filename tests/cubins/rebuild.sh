#!/bin/sh
# Makes the files in this folder, with nvcc 13.0 and with nvdisasm and cuobjdump 13.2.
set -eu
cd "$(dirname "$0")"

for sm in 86 90 120; do nvcc -cubin -arch=sm_$sm kernels.cu -o sm_$sm.cubin; done
nvcc -cubin -arch=sm_75 -rdc=true kernels.cu -o sm_75_relocatable.cubin
nvcc -cubin -arch=sm_90a -rdc=true kernels.cu -o sm_90a_relocatable.cubin

both='--image3=kind=elf,sm=86,file=sm_86.cubin --image3=kind=elf,sm=90,file=sm_90.cubin'
# shellcheck disable=SC2086
for packing in lz4:speed zstd:size; do
  fatbinary --create=${packing%:*}.fatbin -64 --compress-all --compress-mode=${packing#*:} $both
done
nvcc -fatbin -arch=compute_90 kernels.cu -o ptx.fatbin

for name in sm_86 sm_90; do cuobjdump -sass $name.cubin >$name.cuobjdump; done
for name in sm_90 sm_75_relocatable sm_90a_relocatable; do
  nvdisasm -hex $name.cubin >$name.nvdisasm
done
