#!/bin/sh
# Runs a compiled, a patched and a reassembled kernel on the first GPU.
. tests/support/shell.sh
launch=$BUILD/tests/launch

# Leaves without the harness's "passed".
give_up() {
  skip "everything: $*"
  trap 'rm -rf "$WORK"' EXIT
  exit 0
}

arch=$("$launch") || { [ $? = 77 ] && give_up 'there is no GPU, or no CUDA driver'; }
cp "$ROOT/tests/cubins/$arch.cubin" compiled.cubin 2>/dev/null ||
  nvcc -cubin -arch="$arch" "$ROOT/tests/cubins/kernels.cu" -o compiled.cubin ||
  give_up "a kernel for $arch needs nvcc"

check the compiled kernel
"$launch" compiled.cubin 1

check the patched kernel
cusass dis compiled.cubin --kernel saxpy -o saxpy.sass
sed 's/\(FFMA .*\), R/\1, -R/' saxpy.sass | cusass as - --into compiled.cubin -o patched.cubin
"$launch" patched.cubin -1

check the reassembled kernel
cusass as saxpy.sass --into patched.cubin -o reassembled.cubin
"$launch" reassembled.cubin 1
