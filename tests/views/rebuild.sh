#!/bin/sh
# Makes the other files in this folder, with nvcc 13.0 and with nvdisasm and cuobjdump 13.2.
set -eu
cd "$(dirname "$0")"
# shellcheck source=tests/views/digests.sh
. ./digests.sh

# The cubin records the source's folder, so that should be the same for everyone.
mkdir /tmp/views
cp kernels.cu /tmp/views
nvcc -cubin -lineinfo -arch=sm_90 /tmp/views/kernels.cu -o sm_90.cubin
rm -r /tmp/views
for view in resources lines graph live; do "their_$view" sm_90.cubin >sm_90.$view; done
