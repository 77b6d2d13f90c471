#!/bin/sh
# Makes the twins in this folder, with CUDA 13.0.
set -eu
cd "$(dirname "$0")"
for pair in sm_75-rdc sm_86-plain sm_90a-lineinfo sm_90a-linked sm_120-plain; do
  sh ../twins.sh "${pair%-*}" "${pair#*-}" 3 "$pair"
done
