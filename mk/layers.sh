#!/bin/sh
# Fails, naming the line, where a folder includes a header that it may not use. Run it from the root.
set -eu

# A folder may use its own headers, and those whose paths begin as listed. `public` stands for the
# headers that are installed, and <name for an outside library. The longest match of a folder counts.
layers() {
  cat <<'END'
runtime/        -
lib/base/       runtime/cusass.h runtime/hex.h
lib/kernel/     lib/base/ runtime/cusass.h
lib/analysis/   lib/base/ lib/kernel/ runtime/cusass
lib/cubin/      lib/base/ lib/kernel/ runtime/cusass.h <elf <gelf <libelf
lib/builder/    lib/base/ lib/kernel/ lib/analysis/ lib/cubin/ runtime/cusass
lib/container/  lib/base/ lib/cubin/ <elf <gelf <libelf <zstd <lz4 <libiberty
lib/listing/    lib/base/ lib/kernel/ lib/analysis/ lib/cubin/cusass_ runtime/cusass.h
lib/assemble/   lib/base/ lib/kernel/ lib/listing/ lib/cubin/replace.h lib/container/binary.h public
lib/views/      lib/base/ lib/kernel/ public
lib/            -
gen/model/      lib/base/ runtime/cusass
gen/document/   lib/base/ gen/model/
gen/published/  lib/base/ gen/model/ gen/document/
gen/facts/      lib/base/ gen/model/ gen/document/ runtime/cusass
gen/names/      lib/base/ gen/model/ gen/document/
gen/timing/     lib/base/ gen/model/ gen/document/ runtime/cusass
gen/check/      lib/base/ gen/model/ runtime/cusass
gen/emit/       lib/base/ gen/model/ gen/check/ gen/facts/instructions.h runtime/cusass
gen/amalgamate/ lib/base/ gen/
gen/            lib/base/
tools/cusass/   lib/base/ public
tools/probe/    lib/ gen/ runtime/ <elf
python/         public
examples/       public
END
}

{
  layers | sed 's/^/layer /'
  find runtime lib gen tools python -name '*.h' | sed 's/^/header /'
  find runtime lib gen tools python examples \( -name '*.[ch]' -o -name '*.re' \) \
    -exec grep -nHE '^ *# *include +("|<(g?elf|libelf|zstd|lz4|libiberty))' {} + |
    sed -E 's/: *# *include +"?([^">]*).*/ \1/; s/^/include /'
} | awk '
  function starts(text, start) { return index(text, start) == 1 }
  $1 == "layer" { allowed[$2] = $0; next }
  $1 == "header" {
    is_header[$2] = 1
    name = $2; sub(/.*\//, "", name)
    if ($2 ~ /^(runtime|lib|lib\/[^\/]*)\/cusass[^\/]*$/) public[name] = $2
    next
  }
  {
    folder = $2; sub(/[^\/]*$/, "", folder)
    layer = ""
    for (name in allowed) if (starts(folder, name) && length(name) > length(layer)) layer = name
    path = (folder $3) in is_header ? folder $3 : $3 in public ? public[$3] : $3
    if (("runtime/" path) in is_header) path = "runtime/" path
    if (path !~ /[<\/]/ || path ~ /\.inc$/) next # It is generated.
    fine = layer != "" && starts(path, layer) && path !~ /\.\./
    if (layer ~ /^(lib|gen)\/$/ && folder != layer) { layer = ""; fine = 0 }
    count = split(allowed[layer], uses)
    for (i = 3; i <= count; i++)
      fine = fine || starts(path, uses[i]) || (uses[i] == "public" && $3 in public)
    if (fine) next
    print $2 ": error: " (layer ? layer " may not use " path : "mk/layers.sh lacks this folder")
    failed = 1
  }
  END { exit failed }' >&2
