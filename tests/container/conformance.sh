#!/bin/sh
# conformance.sh LIBRARY...: edits kernels inside nvcc's objects, archives, programs and libraries,
# and inside each LIBRARY. The results must link or load, and cuobjdump must show the new code.
. tests/cubins/helpers.sh
unset LIBRARIES # make exports it, and nvcc would link them
MARK='PMTRIG 0x5a5'

# edit BINARY OUT ARCH KERNEL COUNT: inserts that many marks into the first kernel of that name.
edit() {
  cusass dis "$1" --arch "$3" --kernel "$4" | awk -v count="$5" -v mark="$MARK" '
    $1 == ".kernel" && kernels++ { exit }
    $1 == ".cubin" && kernels { exit }
    { print }
    /^\/\*0000/ { while (count-- > 0) print "[B------:R-:W-:Y:S15] " mark " ;" }' >edited.sass
  cusass as edited.sass --into "$1" -o "$2" 2>notes
}

# shows BINARY ARCH COUNT
shows() { equal "$(cuobjdump -sass -arch "$2" "$1" | grep -c "$MARK")" "$3"; }

cat >load.c <<'END'
#include <dlfcn.h>
int main(int argc, char **argv) { return argc < 2 || !dlopen(argv[1], RTLD_NOW); }
END
"$CC" load.c -o load -ldl
echo 'extern "C" void saxpy(); int main(int argc, char **) { if (argc > 9) saxpy(); }' >main.cpp
"${CXX:-c++}" -c main.cpp
targets='-gencode arch=compute_90,code=[sm_90,compute_90] -gencode arch=compute_120f,code=sm_120f'

for packing in none speed balance; do
  all=-Xfatbin=-compress-all
  [ $packing != none ] || all=
  # shellcheck disable=SC2086
  nvcc -c -Xcompiler -fPIC $targets $all --compress-mode=$packing "$CUBINS/kernels.cu" -o k.o
  for arch in sm_90 sm_120; do
    check "$packing, $arch: an object and an archive grow, and link"
    edit k.o grown.o $arch saxpy 300
    contains notes 'the old code is still in the PTX for sm_90'
    shows grown.o $arch 300
    rm -f k.a && ar rcs k.a k.o main.o
    edit k.a grown.a $arch saxpy 300
    nvcc -Wno-deprecated-gpu-targets -arch=sm_90 grown.a -o program
    ./program
    shows program $arch 300
  done
  check "$packing: a program runs and a library loads"
  nvcc -arch=sm_90 main.o k.o -o program
  nvcc -arch=sm_90 -shared k.o -o k.so
  for file in program k.so; do
    edit $file "edited-$file" sm_90 saxpy 40
    shows "edited-$file" sm_90 40
    equal "$(wc -c <"edited-$file")" "$(wc -c <$file)"
    equal "$(cuobjdump -ptx -sass -arch sm_120 "edited-$file" | cksum)" \
      "$(cuobjdump -ptx -sass -arch sm_120 $file | cksum)"
  done
  ./edited-program
  ./load ./edited-k.so
  echo "compression $packing: objects, archives, programs and libraries are repacked"
done

check an entry without Mercury has the header that fatbinary gives it
fatbinary --create=before.fatbin -64 "--image3=kind=elf,sm=120f,file=$CUBINS/sm_120.cubin"
edit before.fatbin after.fatbin sm_120f saxpy 1
cusass extract after.fatbin -o - >after.cubin
fatbinary --create=expected.fatbin -64 --image3=kind=elf,sm=120f,file=after.cubin
cmp after.fatbin expected.fatbin

for library in "$@"; do
  check "${library##*/} loads after an edit"
  kernel=$(cusass list --json --arch sm_90 "$library" | awk -F '"' '/"entry":true/ && !n++ { print $16 }')
  edit "$library" edited.so sm_90 "$kernel" 40
  LD_LIBRARY_PATH=${library%/*} ./load ./edited.so
  cubin=$(sed -n 's/^\.cubin [^.]*//p' edited.sass)
  cuobjdump -xelf "$cubin" edited.so >/dev/null
  shows "edited$cubin" sm_90 40
  exits 1 cusass diff --arch sm_90 "$library" edited.so
  equal "$(grep -c "^+ .*$MARK" stdout) $(wc -l <stdout)" '40 41'
  echo "${library##*/}: it loads, cuobjdump shows the new code, and no other sm_90 kernel differs"
done
