#!/bin/sh
# The Python package's own tests, and the three programs of its manual.
. tests/support/shell.sh
[ -f "$BUILD/python/cusass/__init__.abi3.so" ] || skip_all 'run make deps python'
have_set sm90a || skip_all 'no sm90a in this build'
kernels=$ROOT/tests/gpu/kernels.fatbin

check python/tests
"$PYTHON" "$ROOT/python/tests/test_cusass.py"

blocks python
check "a library's spills: cuobjdump shows 8 STL.128 and 14 STL in local_array"
exits 0 "$PYTHON" python-1.python "$kernels"
equal "$(sed 's/: .* accesses,//' stdout)" 'local_array 184 bytes stored'

check 'clock reads around a loop'
exits 0 "$PYTHON" python-2.python "$kernels" collatz timed.fatbin
exits 0 cusass check --arch sm_90 timed.fatbin
cusass dis --arch sm_90 --kernel collatz timed.fatbin >timed.sass
equal "$(grep -A 1 -m 1 CS2R timed.sass | grep -c ':$')" 1
equal "$(grep -A 1 BRA timed.sass | grep -c CS2R)" 1

check 'a microbenchmark'
exits 0 "$PYTHON" python-3.python throughput.cubin
exits 0 cusass check throughput.cubin
equal "$(cusass dis throughput.cubin | grep -c FFMA)" 256
