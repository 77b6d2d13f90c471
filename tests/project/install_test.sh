#!/bin/sh
# make install, uninstall and dist, and programs that use what they give.
. tests/support/shell.sh

word=0x000fe20002f2610000c004000400a62a # nvdisasm reads it as the examples' line
stage=$WORK/stage prefix=/opt/cusass

check 'the tarball builds and installs without re2c or git'
exits 0 project_make dist ARCHS=sm90a_published
tar -xzf "$BUILD"/cusass-*.tar.gz
mkdir absent
for program in re2c git; do ln -s /bin/false absent/$program; done
release_make() {
  env -u BUILD -u SPEC -u OUT -u ARCHS PATH="$WORK/absent:$PATH" make -s -C cusass-*/ \
    CFLAGS='-O0 -grecord-gcc-switches -g' LDFLAGS=-Wl,-rpath,/given PREFIX=$prefix DESTDIR="$stage" "$@"
}
exits 0 release_make check-generated install
lib=$stage$prefix/lib
PATH=$stage$prefix/bin:$PATH
readelf -d "$lib/libcusass.so" >dynamic
contains dynamic '/given'
grep -q 'SONAME.*\[libcusass\.so\.[0-9]' dynamic
strings "$lib/libcusass.a" | grep -q -- ' -O0'

check 'each program has --help, --version and a manual'
for program in cusass cusass-gen cusass-probe; do
  equal "$(command -v $program)" "$stage$prefix/bin/$program"
  exits 0 $program --help
  contains stdout "$program"
  exits 0 $program --version
  contains stdout "$(PKG_CONFIG_PATH=$lib/pkgconfig pkg-config --modversion cusass)"
  contains "$stage$prefix/share/man/man1/$program.1" .TH
done

check 'pkg-config, with the shared and the static library'
flags=$(PKG_CONFIG_SYSROOT_DIR=$stage PKG_CONFIG_PATH=$lib/pkgconfig pkg-config --cflags --libs cusass)
# shellcheck disable=SC2086 # a list of flags
$CC "$ROOT/examples/dsetp.c" $flags -o shared
equal "$(LD_LIBRARY_PATH=$lib ./shared)" $word
$CC "$ROOT/examples/dsetp.c" -I"$stage$prefix/include" "$lib/libcusass.a" -o static
equal "$(./static)" $word

check "the installed generator, on a user's own documents"
mkdir mine
cp "$ROOT/spec/sm90a_published/DSETP.txt" mine
cusass-gen --arch sm_89 mine -o generated
sed 's/sm90a_published/sm89/' "$ROOT/examples/dsetp.c" >generated/main.c
# shellcheck disable=SC2086
$CC -Wall -Wextra -Werror generated/*.c $flags -o own
equal "$(LD_LIBRARY_PATH=$lib ./own)" $word

check 'the typed encoders and the kernel library, shared and static'
cat >kernels.c <<'END'
#include <cusass_lib.h>
#include <cusass_sm90a_published_typed.h>
#include <stdio.h>
/* The library has a private function of this name. */
int buffer_add(void) { return 0; }
int main(int argc, char **argv) {
  cusass_binary *binary = cusass_binary_open(argv[argc - 1], NULL);
  cusass_word word;
  cusass_code code = cusass_code_begin(NULL, &word, 1);
  cusass_sm90a_published_BRA(&code, cusass_TARGET(16), cusass_STALL(5));
  return !binary || cusass_code_end(&code) || puts(cusass_arch_name(binary->images.items[0].arch).text) < 0;
}
END
installed() { PKG_CONFIG_SYSROOT_DIR=$stage PKG_CONFIG_PATH=$lib/pkgconfig pkg-config "$@" cusass-lib; }
# shellcheck disable=SC2046 # lists of flags
$CC kernels.c $(installed --cflags --libs) -o shared
equal "$(LD_LIBRARY_PATH=$lib ./shared "$ROOT/tests/cubins/sm_86.cubin")" sm_86
# shellcheck disable=SC2046
$CC kernels.c $(installed --cflags) "$lib/libcusass_lib.a" "$lib/libcusass.a" \
  -Wl,--as-needed $(installed --static --libs) -o static
equal "$(./static "$ROOT/tests/cubins/sm_86.cubin")" sm_86

check 'the shared libraries export only what the headers declare'
cat "$stage$prefix"/include/*.h | tr -cs 'A-Za-z0-9_' '\n' | sort -u >declared
nm -D --defined-only "$lib/libcusass.so" "$lib/libcusass_lib.so" | awk 'NF == 3 { print $3 }' | sort -u >exported
contains exported cusass_binary_open
equal "$(comm -23 exported declared)" ''
equal "$(grep -v '^cusass_' exported)" ''

check 'uninstall takes back all of ours, and nothing else'
touch "$lib/libother.a"
exits 0 release_make uninstall
equal "$(find "$stage" ! -type d)" "$lib/libother.a"
