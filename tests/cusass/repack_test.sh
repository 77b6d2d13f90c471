#!/bin/sh
# `cusass as --into` for fatbins and host files. `make conformance-repack` asks NVIDIA's tools too.
. tests/cubins/helpers.sh
needs sm90a

# grow BINARY OUT COUNT: inserts that many instructions, which compress badly, into the last saxpy.
grow() {
  cusass dis "$1" --arch sm_90 --kernel saxpy | awk -v count="$3" '
    $1 == ".cubin" { text = "" } { text = text $0 "\n" }
    /^\/\*0000/ { for (i = seed = 1; i <= count; i++)
      text = text sprintf("[B------:R-:W-:Y:S15] MOV R6, %d ;\n", seed = seed * 16807 % 2147483647) }
    END { printf "%s", text }' >grown.sass
  cusass as grown.sass --into "$1" -o "$2"
}

# differs_by OLD NEW COUNT: the only change is that many inserted instructions.
differs_by() {
  exits 1 cusass diff --arch sm_90 "$1" "$2"
  equal "$(grep -c '^+.*MOV R6' stdout) $(wc -l <stdout)" "$3 $(($3 + 1))"
  equal "$(cusass extract --arch sm_86 "$2" -o others | xargs cat | cksum)" \
    "$(cusass extract --arch sm_86 "$1" -o others | xargs cat | cksum)"
}

check an unedited file comes back
host_object "$CUBINS/zstd.fatbin" .nv_fatbin a.o
for file in "$CUBINS/zstd.fatbin" "$CUBINS/lz4.fatbin" a.o; do
  exits 0 grow "$file" same 0
  cmp same "$file"
  equal "$(cat stderr)" ''
done

check a fatbin grows, with a note on the other code
cat "$CUBINS/lz4.fatbin" "$CUBINS/ptx.fatbin" >two.fatbin
exits 0 grow two.fatbin grown.fatbin 500
contains stderr 'note: the old code is still in the cubins for sm_86'
lacks stderr PTX # It is in another fatbin, so from another source.
differs_by two.fatbin grown.fatbin 500
cusass extract --ptx grown.fatbin -o - | grep -q 'entry saxpy'

check objects and archives grow, and link
cat >parts.c <<'END'
__asm__(".section .nv_fatbin,\"a\"\n.balign 8\n.incbin \"in.fatbin\"\n.text");
const char *before(void) { return "one"; }
END
echo 'const char *after(void) { return "two"; }' >after.c
printf '#include <stdio.h>\nconst char *before(void), *after(void);
int main(void) { return printf("%%s %%s\\n", before(), after()) < 0; }\n' >main.c
cp "$CUBINS/lz4.fatbin" in.fatbin
"$CC" -fPIC -c parts.c after.c main.c
ar rcs all.a parts.o after.o
grow parts.o grown.o 500 2>/dev/null
grow all.a grown.a 500 2>/dev/null
differs_by parts.o grown.o 500
for inputs in 'grown.o after.o' grown.a; do
  # shellcheck disable=SC2086
  "$CC" main.o $inputs -o linked
  equal "$(./linked)" 'one two'
  differs_by all.a linked 500
done
ar p grown.a parts.o | cmp - grown.o

check a program keeps its size and its mode, and runs
"$CC" main.o all.a -o program
chmod 750 program
grow program edited 20 2>/dev/null
equal "$(stat -c '%a %s' edited)" "$(stat -c '%a %s' program)"
equal "$(./edited)" 'one two'
differs_by program edited 20

check a library is edited in place, twice, and loads
"$CC" -shared parts.o after.o -o libparts.so
cp libparts.so original.so
"$CC" main.o ./libparts.so -o user
grow libparts.so libparts.so 5 2>/dev/null
grow libparts.so libparts.so 10 2>/dev/null
equal "$(./user)" 'one two'
differs_by original.so libparts.so 15

check what does not fit is refused with the excess, and the output stays
cp edited kept
refuses 'program.2.sm_90.cubin does not fit' grow program edited 3000
grep -q 'is [0-9]* bytes too large' stderr
cmp edited kept
