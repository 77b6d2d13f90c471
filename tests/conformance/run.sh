#!/bin/sh
# run.sh SET CHECK...: runs one set's checks for `make conformance`, which sets the variables.
# Figures go to $RESULTS/SET.figures, and each check's failures to $RESULTS/SET.CHECK.log.
# shellcheck disable=SC2086,SC2046 # lists of files are split on purpose
set -eu
set=$1 arch=${1%%_*}
shift
sm=$(echo "$arch" | tr -dc 0-9) known=$CORPUS/$set.bin
mkdir -p "$RESULTS" "$CACHE"
PATH=$BUILD:$PATH

# cubins_of LIBRARY N prints every Nth of the library's cubins for this set.
cubins_of() {
  find "$CUBINS/$1/" -name "*.sm_$sm.cubin" | LC_ALL=C sort | awk "NR % $2 == 0"
}

# -plr takes 160 microseconds per word, so only sm90a gets all of cuRAND. It refuses a few cubins.
life_ranges() {
  [ "$set" = sm90a ] && step=1 || step=4
  files="$(cubins_of curand $step) $(cubins_of cublas $((16 * step))) $(ls "$CORPUS/own/$set"/*.cubin)"
  kept=$CACHE/ranges-$({ nvdisasm --version && cat $files; } | cksum | tr ' ' -).gz
  if [ ! -f "$kept" ]; then
    for file in $files; do
      nvdisasm -plr -lrm narrow -hex -c "$file" 2>/dev/null || continue
    done | gzip -1 >"$kept.$$"
    mv "$kept.$$" "$kept"
  fi
  gzip -dc "$kept"
}

whole_cubins() {
  sh "$(dirname "$0")/cubins.sh" "sm_$sm" $LIBRARY_FILES "$CORPUS/own/$set"/*.cubin >&2 || return
  awk -v set="$set" '/ cubins checked/ { n += $3 } END { print set "\tcubins.back\t" n }' "$log"
}

run() {
  case $set:$1 in
  *_*:forms) "$JUDGE" "$set" forms 1000 $(echo " $SETS " | grep -o " $arch ") ;;
  *_*:encoders) "$JUDGE" "$set" encoders 1000 ;;
  *_*:*) ;;
  *:real) "$JUDGE" "$set" real "$known" "$CORPUS/libraries/$set.bin" ${REAL#all} && missed=0 || missed=1
    "$JUDGE" "$set" real "$known" "$CORPUS/own/$set.bin" ${REAL#all} && return $missed ;;
  *:fresh) "$JUDGE" "$set" fresh "$known" "$FRESH" "$SEED" ;;
  *:forms | *:encoders) "$JUDGE" "$set" "$1" 20 ;;
  *:held-out) "$JUDGE" "$set" held-out "$known" "$HELD_OUT_DIR/$set.bin" 2000 ;;
  *:accesses) life_ranges | "$JUDGE" "$set" accesses ;;
  *:cubins) whole_cubins ;;
  *) echo "error: there is no check named $1" >&2 && return 2 ;;
  esac
}

for check in "$@"; do
  log=$RESULTS/$set.$check.log
  if ! run "$check" 2>"$log"; then
    printf '%s\tfailed\t%s\n' "$set" "$check"
    { echo "$set: $check failed; from $log:" && head -n 28 "$log"; } >&2
  fi
done >"$RESULTS/$set.figures"
