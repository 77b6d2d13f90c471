#!/bin/sh
# twins.sh SM VARIANT COUNT FOLDER
# Compiles twins.cu into FOLDER/short.cubin, and with COUNT more instructions in each gap into
# FOLDER/long.cubin. VARIANT is plain, rdc, linked or lineinfo. nvcc, ptxas and nvlink are on PATH.
set -eu
sm=$1 variant=$2 count=$3 folder=$4
case $variant in
plain) source_flags='' flags='' ;;
rdc | linked) source_flags=-rdc=true flags=-c ;;
lineinfo) source_flags=-lineinfo flags=-lineinfo ;;
esac
mkdir -p "$folder"
cp "$(dirname "$0")/twins.cu" "$folder"
cd "$folder"
# shellcheck disable=SC2086
nvcc -ptx -arch="$sm" -Wno-deprecated-gpu-targets $source_flags twins.cu -o twins.ptx
for twin in short long; do
  [ "$twin" = short ] && filling='' || filling=$(yes ' pmevent 2;' | head -n "$count" | tr -d '\n')
  # The cubin records the source's name and time, which should not depend on where it is built.
  sed "s/pmevent 1;/&$filling/; /^[[:space:]]*\.file/s,\".*/\([^/]*\"\).*,\"\1," twins.ptx >twin.ptx
  # shellcheck disable=SC2086
  ptxas -arch="$sm" $flags twin.ptx -o twin.cubin
  if [ "$variant" = linked ]; then nvlink --suppress-stack-size-warning -arch="$sm" twin.cubin -o linked.cubin && mv linked.cubin twin.cubin; fi
  mv twin.cubin $twin.cubin
done
rm twins.cu twins.ptx twin.ptx
