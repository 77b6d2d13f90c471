# shellcheck shell=sh
# Each view, from NVIDIA's tools and from cusass, in one sorted form that `diff` can compare.
# Every function takes a file. Lines start with the kernel's symbol.
export LC_ALL=C

# Registers, stack and shared memory, in the file's order of cubins but any order of kernels.
their_resources() {
  cuobjdump -res-usage "$1" | awk -F '[ :]+' '
    /^Resource usage/ { cubin++ }
    $2 == "Function" { name = $3; sub(/__[0-9]+$/, "", name) }
    $2 == "REG" { sub(/UNKNOWN/, "null"); print name, cubin, $3, $5, $7 }' | sort
}

our_resources() {
  cusass list --json "$1" | awk -F '"' '
    function value(name) { match($0, "\"" name "\":[0-9a-z]+"); return substr($0, RSTART + length(name) + 3, RLENGTH - length(name) - 3) }
    { split($8, parts, "."); name = $16; sub(/__[0-9]+$/, "", name)
      print name, parts[2], value("registers"), value("stack"), value("shared") }' | sort
}

# Each instruction's chain of files and lines, the innermost first.
their_lines() {
  nvdisasm -c -gi "$1" | awk -F '"' '
    /^\t\.section\t\.text\./ { kernel = $1; sub(/^\t\.section\t\.text\./, "", kernel); sub(/,$/, "", kernel); chain = "" }
    /^\t\/\/## File/ { if (!fresh) chain = ""; fresh = 1; split($3, words, " "); chain = chain " " $2 ":" words[3] }
    match($0, /^ *\/\*[0-9a-f]+\*\//) { fresh = 0; address = substr($0, 1, RLENGTH); gsub(/[ \/*]/, "", address)
      if (chain != "") print kernel, address chain }' | sort
}

our_lines() {
  cusass dis --plain --lines "$1" | awk '
    $1 == ".kernel" { kernel = $2; chain = "" }
    /^\/\/ .*:[0-9]+$/ { chain = substr($0, 3); gsub(/, inlined at/, "", chain) }
    /^\/\*/ && chain != "" { print kernel, substr($1, 3, length($1) - 4) chain }' | sort
}

# Each block's first and last address, and each edge but those into a callee. This evens out three
# habits of nvdisasm: it ends no block at an indirect call, draws a recursive call as a branch, and
# lets control go on after a trap.
their_graph() {
  nvdisasm -bbcfg -poff "$1" | awk -F '"' '
    /^"[^"]*"$/ { block = $2 }
    /^\[label=/ {
      if (match($0, /\\l\.text\.[^:]*:/)) kernel = substr($0, RSTART + 8, RLENGTH - 9)
      start = text = ""
      for (rest = $0; match(rest, /(\\l|>)[0-9a-f]+:\\ [^;]*;/); rest = substr(rest, RSTART + RLENGTH)) {
        address = substr(rest, RSTART, RLENGTH); sub(/:.*/, "", address); sub(/^(\\l|>)/, "", address)
        if (text ~ /CALL\./) { print kernel, "block", start, last; print kernel, "edge", start, address; start = address }
        if (start == "") start = entry[block] = address
        last = address; text = substr(rest, RSTART, RLENGTH)
      }
      if (start != "") print kernel, "block", start, last
      leaving[block] = start; ending[block] = text
    }
    /^".* -> / && ending[$2] !~ /BPT\.TRAP/ && !(ending[$2] ~ /CALL\./ && $4 !~ /^(BB|\.L_)/) {
      edges[++count] = kernel " edge " leaving[$2]; to[count] = $4
    }
    END { for (i = 1; i <= count; i++) print edges[i], entry[to[i]] }' | sort -u
}

our_graph() {
  cusass dis --plain --cfg "$1" | awk '
    $1 == "digraph" { kernel = substr($2, 2, length($2) - 2) }
    $2 == "->" && !/dashed/ { sub(/;/, ""); print kernel, "edge", substr($1, 2), substr($3, 2) }
    $2 ~ /^\[label=/ {
      gsub(/" \+ "/, "")
      for (rest = $0; match(rest, /\/\*[0-9a-f]+\*\//); rest = substr(rest, RSTART + RLENGTH))
        last = substr(rest, RSTART + 2, RLENGTH - 4)
      print kernel, "block", substr($1, 2), last
    }' | sort -u
}

# Each instruction's live registers. nvdisasm takes a call to use and destroy all that the calling
# convention allows, so kernels that call or return are left out. So are traps, and the closing
# branch and padding, which cannot be reached. The input has each instruction's text after a tab.
comparable() {
  awk -F '\t' '{ split($1, words, " "); lines[NR] = $1; kernels[NR] = words[1] }
    $2 ~ / (CALL|RET)\./ { calls[words[1]] }
    $2 ~ / BPT\.TRAP/ || ($2 ~ /\/ +(NOP|BRA) ?(;|[`0])/ && $1 ~ /^[^ ]* [^ ]*( R1)?$/) { delete lines[NR] }
    END { for (i = 1; i <= NR; i++) if (i in lines && !(kernels[i] in calls)) print lines[i] }' | sort
}

their_live() {
  nvdisasm -c -plr -lrm narrow "$1" | awk '
    /^\t\.section\t\.text\./ { kernel = $2; sub(/^\.text\./, "", kernel); sub(/,".*/, "", kernel); titled = 0 }
    { count = split(substr($0, index($0, "// |") + 4), columns, "|") }
    /\/\/ \|.*GPR/ && !titled++ { for (i = 1; i < count; i++) { prefix[i] = columns[i]; gsub(/ |RED/, "", prefix[i]); sub(/GPR/, "R", prefix[i]) } }
    /\/\/ \|.*#/ && titled++ == 1 { for (i = 1; i < count; i++) start[i] = index(columns[i], "#") + 2 }
    /^ *\/\*[0-9a-f]+\*\// {
      line = kernel " " substr($1, 3, length($1) - 4)
      for (i = 1; i < count; i++)
        for (k = start[i]; k <= length(columns[i]); k++)
          if (substr(columns[i], k, 1) != " ") line = line " " prefix[i] k - start[i]
      print line "\t" $0
    }' | comparable
}

our_live() {
  cusass dis --plain --live "$1" | awk '
    $1 == ".kernel" { kernel = $2 }
    /^\/\*/ {
      line = kernel " " substr($1, 3, length($1) - 4)
      text = $0
      sub(/.*\/\/ live [0-9]+:/, "")
      for (i = 1; i <= NF; i++) {
        prefix = $i; sub(/[0-9].*/, "", prefix); gsub(/[A-Z]/, "", $i); ends = split($i, range, "-")
        for (k = range[1] + 0; k <= range[ends] + 0; k++) line = line " " prefix k
      }
      print line "\t" text
    }' | comparable
}
