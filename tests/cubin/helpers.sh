# shellcheck shell=sh
# Sourced by the tests and checks of lib/cubin. Each function turns one listing into another.

# fill_gaps COUNT: puts so many instructions after the first of each pair of markers.
fill_gaps() {
  awk -v count="$1" '
    /PMTRIG 0x2/ && !(seen++ % 2) { lines = /\/\* 0x/ ? 2 : 1 }
    { print }
    lines && !--lines { for (i = 0; i < count; i++) print "[B------:R-:W-:-:S02] PMTRIG 0x4 ;" }'
}

# scheduled_as CUBIN: gives each instruction the control prefix of its counterpart in the twin,
# because ptxas chooses stalls and barriers anew for the longer code.
scheduled_as() {
  { cusass dis "$1" && echo END && cat; } | awk '
    $0 == "END" { editing = 1; next }
    $1 == ".kernel" || $1 == "Function" || /^\.text\..*:$/ {
      kernel = $1 == ".kernel" ? $2 : $1 == "Function" ? $3 : substr($0, 7, length($0) - 7)
      n = 0
    }
    /^[ \t]*(\/\*[0-9a-f]+\*\/|\[B).*;/ {
      if (!editing) prefixes[kernel, n] = $2
      else if ((kernel, n) in prefixes && !sub(/\[B[^]]*\]/, prefixes[kernel, n]))
        sub(/\*\//, "*/ " prefixes[kernel, n])
      n++
    }
    editing { print }'
}

# Deletes the filling, with the second hex comment that follows it in NVIDIA's listings.
empty_gaps() { awk '/PMTRIG 0x4/ { skip = /\/\* 0x/ ? 2 : 1 } skip { skip--; next } { print }'; }

without_addresses() { sed 's|/\*[0-9a-f]\{4,\}\*/||'; }
