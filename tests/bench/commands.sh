#!/bin/sh
# commands.sh SET...: times nvdisasm and each interface on LIBRARY's code. docs/speed.md has the
# method. Without the library or NVIDIA's tools, it times what it can on random words.
. tests/bench/common.sh

# row TABLE NAME RUNS COMMAND...: adds a line to the file `rows`. Each of our rows is compared with
# the last one that is named nvdisasm, and counts its time per one of $count things.
row() {
  printf '%s\t%s\t%s\t%s\t' "$set" "$1" "$2" "$count" >>rows
  shift 2
  process "$@" >>rows 2>log || { echo "$*" | cat - log >&2 && exit 1; }
}

instructions_of() { cusass list --json "$@" | sed 's/.*"instructions":\([0-9]*\).*/\1/'; }
sum() { awk '{ sum += $1 } END { print sum }'; }

# edit LISTING BINARY: makes edited.sass, with an instruction inserted at the start of each kernel.
# The few kernels that refuse to grow stay as they are.
edit() {
  sed '\,^/\*0000,a [B------:R-:W-:Y:S01] NOP ;' "$1" >edited.sass
  cusass as edited.sass --into "$2" -o /dev/null 2>log && return
  awk -F : 'FILENAME == "log" { refused[$2]; next }
    /^\.kernel/ { kernel++ } FILENAME == ARGV[2] { if (FNR in refused) spared[kernel]; next }
    !(kernel in spared && /^\[/)' log edited.sass kernel=0 ./edited.sass >spared.sass
  echo "$set: $(($(wc -l <edited.sass) - $(wc -l <spared.sass))) kernels of ${2##*/} refuse the edit"
  mv spared.sass edited.sass
}

time_raw_words() {
  count=$(($(wc -c <raw.bin) / 16))
  cusass dis -b "$set" raw.bin -o raw.sass
  [ -z "$judge" ] || row code 'nvdisasm, raw words' 1 nvdisasm -b "$binary" raw.bin
  library "$set" raw.bin | awk -v set="$set" -F '\t' -v OFS='\t' '{ print set, "code", $1, 1, $2 }' >>rows
  row code 'dis --plain, raw words' 5 cusass dis -j 1 -b "$set" --plain raw.bin
  row code 'dis --json, raw words' 3 cusass dis -j 1 -b "$set" --json raw.bin
  row code 'as, raw words' 5 cusass as raw.sass -o /dev/null
}

# time_cubin TABLE CUBIN RUNS: every command that reads or writes a cubin.
time_cubin() {
  cusass dis "$2" -o cubin.sass
  edit cubin.sass "$2"
  sed 's/\[B[-0-5]*:R.:W.:.:S..\] //; s/\.reuse//g' cubin.sass >automatic.sass
  cusass as edited.sass --into "$2" -o edited.cubin 2>log
  row "$1" 'nvdisasm, cubin' $(($3 / 10 + 1)) nvdisasm "$2"
  row "$1" 'dis of a cubin' "$3" cusass dis -j 1 "$2"
  row "$1" 'as --into, with an edit' "$3" cusass as edited.sass --into "$2" -o /dev/null
  row "$1" 'as --into, unedited' "$3" cusass as cubin.sass --into "$2" -o /dev/null
  row "$1" check "$3" -1 cusass check -j 1 "$2"
  row "$1" 'as, control codes assigned' "$3" cusass as automatic.sass --into "$2" -o /dev/null
  row "$1" stats "$3" cusass stats -j 1 "$2"
  row "$1" diff "$3" -1 cusass diff -j 1 "$2" edited.cubin
}

# time_views TABLE CUBIN RUNS
time_views() {
  row "$1" 'nvdisasm -plr' 1 nvdisasm -plr -lrm narrow "$2"
  row "$1" 'dis --live' "$3" cusass dis -j 1 --live "$2"
  row "$1" 'nvdisasm -bbcfg' 1 nvdisasm -bbcfg "$2"
  row "$1" 'dis --cfg' "$3" cusass dis -j 1 --cfg "$2"
}

time_lines() {
  cubin=$BUILD/bench/inlined-$set.cubin
  [ -n "$(find "$cubin" -newer "$ROOT/tests/bench/inlined.cu" 2>/dev/null)" ] ||
    nvcc -cubin -lineinfo -arch "$arch" "$ROOT/tests/bench/inlined.cu" -o "$cubin"
  count=$(instructions_of "$cubin" | sum)
  row code 'nvdisasm -gi' 1 nvdisasm -gi "$cubin"
  row code 'dis --lines' 5 cusass dis -j 1 --lines "$cubin"
}

time_library() {
  count=1
  cusass dis --arch "$arch" "$LIBRARY" | awk '$1 == ".cubin" && ++cubins > 20 { exit } 1' >part.sass
  edit part.sass "$LIBRARY"
  row library 'dis, one thread' 2 cusass dis -j 1 --arch "$arch" "$LIBRARY"
  for command in dis list stats; do
    row library $command 2 cusass $command --arch "$arch" "$LIBRARY"
  done
  row library check 1 -1 cusass check --arch "$arch" "$LIBRARY"
  row library extract 1 cusass extract --arch "$arch" "$LIBRARY" -o cubins
  row library diff 1 cusass diff --arch "$arch" "$LIBRARY" "$LIBRARY"
  row library 'as --into, 20 cubins edited' 1 cusass as edited.sass --into "$LIBRARY" -o /dev/null
}

# Chooses three cubins: the one with the most instructions; the same among those in which no kernel
# has 255 registers, which nvdisasm -plr refuses; and the first with one kernel of 100 to 500
# instructions, or else with the fewest kernels.
choose_inputs() {
  cusass extract --arch "$arch" "$LIBRARY" -o cubins >/dev/null
  cusass list --json --arch "$arch" "$LIBRARY" |
    sed 's/.*"cubin":"\([^"]*\)".*"instructions":\([0-9]*\),"registers":\([0-9]*\).*/\1 \2 \3/' |
    awk '{ size[$1] += $2; full[$1] += $3 == 255; if (!kernels[$1]++) order[++count] = $1 }
      END { for (i = 1; i <= count; i++) { name = order[i]
          if (size[name] > size[largest]) largest = name
          if (size[name] > size[viewed] && !full[name]) viewed = name
          miss = kernels[name] - 1 + (size[name] < 100 || size[name] > 500) * 1000
          if (!small || miss < least) { small = name; least = miss } }
        print "cubins/" largest, "cubins/" viewed, "cubins/" small }' >chosen
  read -r largest viewed small <chosen
  cusass dis --arch "$arch" "$LIBRARY" |
    awk -v most="$WORDS" '$1 == ".kernel" && words >= most { exit } /^\/\*/ { words++ } 1' |
    cusass as - -o raw.bin
}

for set in "$@"; do
  number=$(echo "$set" | tr -dc 0-9)
  arch=sm_$number binary=SM$number judge=$(command -v nvdisasm || :)
  [ "$number" -lt 90 ] || binary=${binary}a
  if [ -z "$judge" ] || [ "$set" != "${set%_*}" ] ||
    ! cusass list --arch "$arch" "$LIBRARY" >/dev/null 2>&1; then
    echo "$set: random legal words, for lack of nvdisasm or of such code in $LIBRARY"
    judge=
    library "$set" >raw.bin
    time_raw_words
    continue
  fi
  choose_inputs
  count=$(instructions_of "$largest" | sum)
  echo "$set: $(($(wc -c <raw.bin) / 16)) raw words; ${largest#*/} with $count instructions;" \
    "${small#*/} with $(instructions_of "$small" | sum)"
  time_cubin code "$largest" 5
  count=$(instructions_of "$viewed" | sum)
  time_views code "$viewed" 3
  time_raw_words
  if command -v nvcc >/dev/null; then time_lines; fi
  count=1
  time_cubin small "$small" 20
  time_views small "$small" 20
  time_library
  rm -r cubins
done

awk -F '\t' -f "$ROOT/tests/bench/tables.awk" rows
