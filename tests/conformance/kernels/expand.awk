# Turns the patterns of *.patterns into PTX: one statement group a line, so that compile.sh can drop
# the lines that ptxas refuses for an architecture.
#
#   (a|b|)    each choice in turn; choices may nest
#   $r        an input; =r an output; +r both. $r*4 is a vector of four.
#             p is a predicate, and b, h, r, d and q have 8, 16, 32, 64 and 128 bits.
#   # name    starts a new kernel
#
# Each statement comes three times: with inputs that differ by thread, with inputs that are all
# kernel parameters, and with both kinds. So it reaches register, uniform and constant forms.

function expand(text,    head, tail, choices, count, i) {
  if (!match(text, /\([^()]*\)/)) {
    if (!(text in seen))
      for (i = 0; i < (text ~ /[$+][a-z]/ ? 3 : 1); i++)
        statement(text, i)
    seen[text]
    return
  }
  head = substr(text, 1, RSTART - 1)
  tail = substr(text, RSTART + RLENGTH)
  count = split(substr(text, RSTART + 1, RLENGTH - 2), choices, "|")
  for (i = 1; i <= count; i++)
    expand(head choices[i] tail)
}

function load(name, type, uniform,    from) {
  from = uniform ? "ld.param" : "ld.volatile.global"
  place = uniform ? "[given+" (loads++ % 200 * 16) "]" : "[%mine+" (loads++ % 200 * 16) "]"
  if (type == "p")
    return from ".b32 %t, " place "; setp.ne.b32 " name ", %t, 0; "
  if (type == "q")
    return from ".v2.b64 {%u,%v}, " place "; mov.b128 " name ", {%u,%v}; "
  return from types[type] " " name ", " place "; "
}

function store(name, type) {
  if (type == "p")
    return " selp.b32 %t, 3, 5, " name "; st.volatile.global.b32 [%mine], %t;"
  if (type == "q")
    return " mov.b128 {%u,%v}, " name "; st.volatile.global.v2.b64 [%mine], {%u,%v};"
  return " st.volatile.global" types[type] " [%mine], " name ";"
}

function statement(text, style,    before, body, after, role, type, count, names, name, i, n, inputs) {
  while (match(text, /[$=+][pbhrdq](\*[0-9]+)?/)) {
    role = substr(text, RSTART, 1)
    type = substr(text, RSTART + 1, 1)
    count = RLENGTH > 2 ? substr(text, RSTART + 3, RLENGTH - 3) + 0 : 0
    names = ""
    for (i = 0; i < count || i == 0; i++) {
      name = "%x" n++
      names = names (i ? "," : "") name
      before = before ".reg " types[type] " " name "; "
      if (role != "=")
        before = before load(name, type, style == 1 || (style == 2 && inputs % 2))
      if (role != "$")
        after = after store(name, type)
    }
    inputs += role != "="
    body = body substr(text, 1, RSTART - 1) (count ? "{" names "}" : names)
    text = substr(text, RSTART + RLENGTH)
  }
  if (statements++ % 24 == 0)
    begin_kernel()
  print "{ " before body text ";" after " }"
}

function begin_kernel() {
  if (kernels)
    print "}"
  print ".entry k" kernels++ "(.param .b64 base, .param .align 16 .b8 given[3200]) {"
  print ".reg .b32 %t; .reg .b64 %mine, %u, %v; .local .align 16 .b8 stack[64];"
  print "ld.param.b64 %u, [base]; mov.b32 %t, %tid.x; mad.wide.u32 %mine, %t, 4096, %u;"
}

BEGIN {
  split("p .pred b .b8 h .b16 r .b32 d .b64 q .b128", pairs)
  for (i = 1; i < 12; i += 2)
    types[pairs[i]] = pairs[i + 1]
  print ".version " version "\n.target " target "\n.address_size 64"
  print ".shared .align 16 .b8 pool[1024];\n.const .align 16 .b8 table[1024];"
  print ".global .texref image;\n.global .surfref canvas;"
}
/^#/ { statements = 0 }
/^[^#]/ { expand($0) }
END { print "}" }
