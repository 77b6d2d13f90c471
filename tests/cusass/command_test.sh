#!/bin/sh
# Options, NVIDIA's spellings of them, and where output goes.
. tests/cubins/helpers.sh
needs sm90a
cubin=$CUBINS/sm_90.cubin

# misused TEXT ARGUMENT...
misused() {
  text=$1
  shift
  exits 2 cusass "$@"
  contains stderr "$text"
  equal "$(cat stdout)" ''
}

check "NVIDIA's spellings work"
while IFS='|' read -r theirs ours; do
  # shellcheck disable=SC2086
  equal "$(cusass $theirs "$ROOT/tests/views/sm_90.cubin" | cksum)" \
    "$(cusass $ours "$ROOT/tests/views/sm_90.cubin" | cksum)"
done <<'END'
dis -hex -g -plr|dis --hex --lines --live
dis -c -bbcfg|dis --cfg
-cfg|dis --cfg
-sass -arch=sm_90 -fun spill,other|dis --kernel spill
-res-usage -arch sm_90|list
END
exits 0 cusass dis -hex "$cubin"
contains stdout FFMA

check or they name ours
misused 'cusass list FILE' dis -res-usage "$cubin"
misused 'cusass extract FILE' -xelf all "$cubin"
misused 'write --plain' dis -plain "$cubin"
misused 'there is no option -hx' dis -hx "$cubin"
misused '-b names the set' as -arch sm_90 a -o b
misused '--kernel needs a value' dis "$cubin" --kernel
misused '--hex takes no value' dis --hex=1 "$cubin"
misused 'diff needs two files' diff "$cubin"
misused 'do not go together' dis --json --cfg "$cubin"

check a value or a file may look like an option
cp "$cubin" ./-g
refuses 'no kernel matches' cusass dis --kernel -hex "$cubin"
cusass dis -j1 -- -g | grep -q FFMA

check a binary is neither raw words nor a listing
refuses 'this is a cubin, not raw words' cusass dis -b SM90 "$cubin"
refuses 'the binary goes after --into' cusass as "$cubin" --into "$cubin" -o out

check "raw words do not pass for a container"
cusass dis "$cubin" | refuses 'only --into' cusass as - -o k.fatbin

check a descriptor is written through
echo first >log
cusass list "$cubin" -o /dev/fd/3 3>>log
cusass list "$cubin" -o /dev/stderr 2>>log
equal "$(sed -n 1p log) $(grep -c saxpy log)" 'first 2'
refuses 'Bad file descriptor' cusass list "$cubin" -o /dev/fd/9

check a dangling link stays, and gets its target
mkdir folder
ln -s ../second folder/first
ln -s target second
cusass list "$cubin" -o folder/first
[ -L folder/first ] && [ -L second ]
contains target saxpy
ln -s ring ring
refuses 'Too many levels' cusass list "$cubin" -o ring

check a new file gets the usual mode
(umask 027 && cusass list "$cubin" -o fresh)
equal "$(stat -c %a fresh)" 640

check no input is overwritten
cp "$cubin" copy.cubin
refuses 'this is the input' cusass list "$cubin" copy.cubin -o copy.cubin
cusass dis "$cubin" -o k.sass
refuses 'this is the input' cusass as k.sass --into "$cubin" -o k.sass

check a file that is cut short while it is read gets a message
# The program blocks on the full pipe, with most of the file still unread.
head -c 4000000 /dev/zero >long.bin
{ cusass dis -b sm_90 -j 2 --plain long.bin 2>message || echo $? >status; } |
  { head -c 1 && : >long.bin && cat; } >/dev/null
equal "$(cat status) $(cat message)" '1 long.bin: error: the file was cut short while it was read'

check a name in a message cannot steer the terminal
refuses 'a\u001b[2Jb: error: No such file' cusass list "$(printf 'a\033[2Jb')"

check colour
escape=$(printf '\033')
for command in dis list stats; do
  cusass $command "$cubin" >bare
  lacks bare "$escape"
  cusass $command --color "$cubin" >painted
  contains painted "${escape}["
  sed "s/$escape\[[0-9;]*m//g" painted | cmp - bare
done
