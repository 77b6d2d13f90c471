# Sums the judge's figures (set, name and value, between tabs) into one Markdown table.
# Exits with 1 if a check failed.

function grouped(number,    rest) {
  for (number = sprintf("%d", number); length(number) > 3; number = substr(number, 1, length(number) - 3))
    rest = "," substr(number, length(number) - 2) rest
  return number rest
}

function count(name) {
  return (set, name) in figure ? grouped(figure[set, name]) : "-"
}

# Rounded down, so that 100% means all.
function share(part, whole) {
  if (!whole)
    return "-"
  return part == whole ? "100%" : sprintf("%.3f%%", int(part / whole * 100000) / 1000)
}

function of(name) {
  return (set, name) in figure ? figure[set, name] : 0
}

function exact(group) {
  return share(of(group ".decode") - of(group ".wrong"), of(group ".legal"))
}

BEGIN { FS = "\t" }
!($1 in known) { known[$1]; sets[++set_count] = $1 }
$2 == "failed" { failed = failed " " $1 ":" $3; next }
{ figure[$1, $2] += $3 }

END {
  print "| set | real words | exact | text leaves open | held-out words | exact | cubins back" \
    " | fresh words | decoded | wrong | illegal words | taken | forms | their words | exact" \
    " | accesses known | agree |"
  print "| --- | --: | --: | --: | --: | --: | --: | --: | --: | --: | --: | --: | --: | --: | --: | --: | --: |"
  for (i = 1; i <= set_count; i++) {
    set = sets[i]
    compared = of("accesses.agreed") + of("accesses.differed")
    illegal = of("fresh.illegal") + of("forms.illegal")
    taken = of("fresh.accepted") + of("forms.accepted") + of("encoders.wrong")
    print "| " set " | " count("real.legal") " | " exact("real") " | " count("real.undetermined") \
      " | " (of("held-out.legal") ? count("held-out.legal") : "-") " | " exact("held-out") " | " count("cubins.back") \
      " | " count("fresh.legal") " | " share(of("fresh.decode"), of("fresh.legal")) \
      " | " count("fresh.wrong") " | " grouped(illegal) " | " grouped(taken) \
      " | " count("forms.count") " | " count("forms.legal") " | " exact("forms") \
      " | " share(compared, compared + of("accesses.unknown")) \
      " | " share(of("accesses.agreed"), compared) " |"
    if (of("real.illegal") + of("held-out.illegal"))
      nameless = nameless ", " set " " grouped(of("real.illegal") + of("held-out.illegal"))
    if (of("real.unnamed") + of("held-out.unnamed"))
      kept = kept ", " set " " grouped(of("real.unnamed") + of("held-out.unnamed"))
    if (of("real.twins"))
      twins = twins ", " set " " count("real.twins")
    if (of("completed.legal"))
      notes = notes "\n- Of " count("completed.legal") " words of " set ", " exact("completed") \
        " read the same under the complete set."
  }
  if (kept)
    notes = notes "\n- Compiled words that only a hand-kept document names:" substr(kept, 2) "."
  if (nameless)
    notes = notes "\n- Compiled words that neither nvdisasm nor a document names:" substr(nameless, 2) "."
  if (twins)
    notes = notes "\n- Of the real words that the text leaves open, these have a twin:" \
      substr(twins, 2) "."
  if (notes)
    print notes
  print failed ? "\nFailed:" failed : "\nEvery check passed."
  exit failed != ""
}
