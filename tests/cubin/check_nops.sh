#!/bin/sh
# check_nops.sh FILE...
# With NOPs strewn in, nvdisasm must show the same instructions, labels and references. It prints
# some offsets as numbers; these must name the same instruction. `rewrite` and nvdisasm are on PATH.
set -eu
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

# The listing without NOPs and addresses, with the number of an instruction in place of each label.
# nvdisasm prints a return address as a number, which gets the same treatment near its call.
flow() {
  nvdisasm -c "$1" >"$work/listing"
  awk 'function number(text) { sub(/^(0x|\/\*)0*/, "", text); sub(/[^0-9a-f].*/, "", text); return text }
    FNR == 1 { pass++; count = 0 }
    /^\.text\./ { kernel = $1 }
    /^[^ \t].*:$/ { place[substr($1, 1, length($1) - 1)] = count }
    !/^[ \t]*\/\*[0-9a-f]+\*\// { next }
    pass == 1 { at[kernel, number($1)] = count; if (after_call) returns[kernel, number($1)]; after_call = / CALL/ }
    pass == 1 && / LEPC R[0-9]+ *;/ { returns[kernel, number($1)] }
    $2 ~ /^NOP;?$/ { next }
    { count++ }
    pass == 2 {
      if ($2 == "MOV" && (kernel, number($4)) in returns && (at[kernel, number($4)] - count) ^ 2 < 1600)
        $4 = "@" at[kernel, number($4)]
      if (/BRX/) sub(/ -0x[0-9a-f]+/, "")
      $1 = line = ""
      for (rest = $0; match(rest, /\.L_x_[0-9]+/); rest = substr(rest, RSTART + RLENGTH))
        line = line substr(rest, 1, RSTART - 1) "@" place[substr(rest, RSTART, RLENGTH)]
      print line rest
    }' "$work/listing" "$work/listing"
}

files=0 lines=0 failed=0
for file in "$@"; do
  rewrite strew "$file" "$work/strewn.cubin"
  flow "$file" >"$work/before"
  flow "$work/strewn.cubin" >"$work/after"
  if ! diff "$work/before" "$work/after" >"$work/differences"; then
    echo "$file: FAILED: $(head -n 4 "$work/differences")"
    failed=$((failed + 1))
  fi
  files=$((files + 1)) lines=$((lines + $(wc -l <"$work/before")))
done
echo "nvdisasm shows the same flow for $((files - failed)) of $files cubins, $lines instructions"
[ "$failed" = 0 ] && [ "$lines" != 0 ]
