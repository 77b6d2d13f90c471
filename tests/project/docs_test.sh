#!/bin/sh
# Runs the examples in docs/c-interface.md, generating.md and vendoring.md.
. tests/support/shell.sh

blocks c-interface
if have_set sm90a; then
  for source in c-interface-*.c; do
    check "$source prints the block that follows it"
    $CC -std=c11 -Wall -Wextra -Werror -I"$ROOT/runtime" -I"$OUT/sm90a" "$source" \
      "$BUILD/libcusass.a" -o example
    ./example | diff - "c-interface-$(($(echo "$source" | tr -dc 0-9) + 1)).text"
  done
else
  skip 'the C examples: no sm90a in this build'
fi

check 'generating.md shows real output'
blocks generating
cusass-gen "$ROOT/spec/sm90a_published" -o published
for source in generating-*.c; do
  grep -F -A "$(($(wc -l <"$source") - 1))" "$(head -n 1 "$source")" \
    published/BRA.c | diff - "$source"
done

command -v git >/dev/null || { skip "generating.md's commands: no git" && exit; }
mkdir -p spec/sm89 spec/sm90a
echo 'parent sm89' >spec/sm90a/set.facts
ln -s spec/sm89 pages
cp "$ROOT/spec/sm90a_published/DSETP.txt" pages
git init -q . && git add spec
git update-ref refs/remotes/origin/main \
  "$(git -c user.name=test -c user.email=test@example.invalid commit-tree -m pages "$(git write-tree)")"
cp "$ROOT/spec/sm90a_published/I2I.txt" pages
cusass-gen spec -o out
make() { project_make "$@"; }
blocks vendoring
for script in generating-*.sh vendoring-*.sh; do
  check "$script"
  # shellcheck disable=SC1090 # written above
  . "./$script"
done >stdout
contains stdout DSETP.c
contains stdout 'sm90a: I2I_S32_SAT_R_R: added'
[ -f reference/I2I.html ]
[ -f third_party/cusass.c ]
