#!/bin/sh
# The GPU test without a GPU: it builds and checks its cubins, and skips only for the right reasons.
. tests/support/shell.sh
have_set sm90a || skip_all 'no sm90a in this build'
$CC -shared -fPIC "$ROOT/tests/gpu/fake_driver.c" -o libcuda.so.1
gpu_test() (cd "$ROOT" && LD_LIBRARY_PATH=$WORK FAKE_INIT=$1 sh tests/gpu/run.sh)

check 'without a device, every cubin is still built and checked'
exits 0 gpu_test 100
contains stdout 'ran none'

check 'a driver that does not start is a failure'
exits 1 gpu_test 803
contains stderr 'CUresult 803'

check 'a comparison that cannot fail is a failure'
exits 1 gpu_test 0
contains stderr "control gives the original's output"
