#!/bin/sh
# `cusass as --into` gives the same bytes and messages on any number of threads.
. tests/cubins/helpers.sh
needs sm90a

# agree STATUS SCRIPT: assembles the listing after sed has edited it.
agree() {
  sed "$2" whole.sass >edited.sass
  rm -f one many
  exits "$1" cusass as -j 1 edited.sass --into all.fatbin -o one
  mv stderr expected
  exits "$1" cusass as -j 4 edited.sass --into all.fatbin -o many
  diff expected stderr
  if [ "$1" = 0 ]; then cmp one many; else [ ! -e many ]; fi
}

cat "$CUBINS/zstd.fatbin" "$CUBINS/lz4.fatbin" "$CUBINS/zstd.fatbin" "$CUBINS/lz4.fatbin" >all.fatbin
cusass dis --arch sm_90 all.fatbin -o whole.sass
equal "$(grep -c '^\.cubin' whole.sass)" 4
first='1,\,^/\*0000,'
last=$(grep -n '^/\*0000' whole.sass | sed -n '$s/:.*//p')
slow='[B------:R-:W-:Y:S15]'

check an unedited listing
agree 0 ''
cmp many all.fatbin

check an edit in every kernel, with notes that name lines
agree 0 "\\,^/\\*0000,a $slow MOV R60, RZ ;"
contains stderr 'the kernel now has'
exits 1 cmp -s many all.fatbin

check errors in several cubins
agree 1 '\,^/\*0000,a NONSENSE R1 ;'
contains stderr NONSENSE

check a name that an earlier cubin has set
agree 0 "1a .set SPARE, R60
${last}a $slow MOV SPARE, RZ ;"
exits 1 cmp -s many all.fatbin

check a label that has the name of a constant in an earlier cubin
agree 1 "$first{/^\\.arch/a .constant earlier
}
${last}a earlier:"
contains stderr earlier

check a line marker in an earlier cubin
agree 0 "1a #line 50000
${last}a $slow MOV R60, RZ ;"
contains stderr edited.sass:5

check a heading inside a comment
agree 0 '1a /*\n.cubin all.1.sm_86.cubin\n.arch sm_86\n*/'
cmp many all.fatbin

check a cubin that is listed twice
cat whole.sass whole.sass >twice.sass
mv twice.sass whole.sass
agree 1 ''
contains stderr 'listed twice'
