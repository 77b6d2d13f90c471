# Prints the rows of commands.sh as Markdown tables. A row is: set, table, name, count, CPU
# nanoseconds, peak KiB, wall-clock nanoseconds.
BEGIN {
  title["code"] = "CPU time per instruction, one thread (nvdisasm's over ours)"
  title["small"] = "One small kernel, CPU time of the whole process"
  title["library"] = "One architecture of the whole library, wall clock and CPU time"
  target["dis --plain, raw words"] = 350
  target["dis of a cubin"] = 200
  target["dis --json, raw words"] = 80
  target["as, raw words"] = 150
  target["as --into, with an edit"] = 35
  target["as --into, unedited"] = 100
  target["check"] = target["dis --lines"] = target["dis --live"] = target["dis --cfg"] = 50
  target["as, control codes assigned"] = 20
}

{
  if (!($1 in known_set)) sets[known_set[$1] = ++set_count] = $1
  if (!(($2, $3) in cell_count)) names[$2, ++name_count[$2]] = $3
  cell_count[$2, $3]++
  time = $5 / $4
  if ($2 == "library") cell = sprintf("%.0f ms, %.0f ms", $7 / 1e6, $5 / 1e6)
  else if ($2 == "small") cell = sprintf("%.2f ms", time / 1e6)
  else cell = sprintf(time < 100 ? "%.1f ns" : "%.0f ns", time)
  if ($3 ~ /^nvdisasm/) theirs[$1, $2] = time
  else if (theirs[$1, $2]) cell = cell sprintf(" (%.0fx)", theirs[$1, $2] / time)
  cells[$1, $2, $3] = cell
  if ($6 > peak[$2, $3]) peak[$2, $3] = $6
}

function print_table(table, i, k, name, goal) {
  printf "\n%s\n\n| %-30s |", title[table], ""
  for (k = 1; k <= set_count; k++) printf " %-18s |", sets[k]
  printf " target | peak MiB |\n| --- |"
  for (k = 1; k <= set_count + 2; k++) printf " --- |"
  print ""
  for (i = 1; i <= name_count[table]; i++) {
    name = names[table, i]
    goal = name ~ /^nvdisasm/ || table == "library" ? "" : table == "small" ? 150 : target[name]
    printf "| %-30s |", name
    for (k = 1; k <= set_count; k++) printf " %-18s |", cells[sets[k], table, name]
    printf " %6s | %8s |\n", goal ? goal "x" : "", peak[table, name] ? sprintf("%.0f", peak[table, name] / 1024) : ""
  }
}

END {
  split("code small library", tables, " ")
  for (t = 1; t <= 3; t++) if (name_count[tables[t]]) print_table(tables[t])
}
