#!/bin/sh
# cusass-gen --html.
. tests/support/shell.sh

mkdir -p spec/sm90a "spec/it's <odd>"
for mnemonic in BRA FFMA LDS; do cp "$ROOT/spec/sm90a/$mnemonic.txt" spec/sm90a; done
text_of() { sed 's/<[^>]*>/ /g; s/  */ /g' "$1"; }

check 'the index has each mnemonic under its category, and a page has each form'
exits 0 cusass-gen --html spec/sm90a -o one
equal "$(grep -o 'class=category id=[a-z]*\|href=[A-Z]*\.html' one/index.html | sed 's/.*=//' | xargs)" \
  'float FFMA.html memory LDS.html control BRA.html'
grep 'href=FFMA' one/index.html | grep -qF .FTZ
for mnemonic in BRA FFMA LDS; do
  equal "$(sed -n 's/^<section id=\([^>]*\)>.*/\1/p' one/$mnemonic.html | sort)" \
    "$(sed -n 's/^key: //p' spec/sm90a/$mnemonic.txt | sort)"
done

check 'a form shows its fields, modifiers, registers and C call'
text_of one/LDS.html >text
contains text '31 24 address reg 23 16 destination 15 12 guard 11 0 100110000100'
contains text 'destination 16-23 writes 1 R; 2 with .64; 4 with .128'
contains text 'size 73-75 000 .U8 001 .S8 010 .U16 011 .S16 100 none 101 .64 110 .128'
contains text 'cusass_sm90a_LDS(code, R destination, '
contains text 'Memory shared load'

check 'each row of a grid has 32 columns'
equal "$(cat one/*.html | awk '/^<tr><td class/ { n = split($0, cells, /colspan=/); sum = 0
  for (i = 2; i <= n; i++) sum += cells[i]; print sum }' | sort -u)" 32

if have_set sm90a; then
  check "each example's word disassembles to its text"
  sed -n 's/.*<code class=example>\([^<]*\)<.*class=word>\([^<]*\)<.*/\2 \1/p' one/FFMA.html one/LDS.html >examples
  equal "$(wc -l <examples)" "$(cat spec/sm90a/FFMA.txt spec/sm90a/LDS.txt | grep -c '^key:')"
  sed 's/ .*//; s/^/.inst /' examples | cusass as -b sm90a - -o words
  exits 0 cusass dis --plain -b sm90a words
  while read -r _ example; do contains stdout "$example"; done <examples
fi

check 'text from a document stays text'
sed -e '1c hand-kept document, format 2\nevidence: <script>alert("1")</script> \& so' \
  -e 's/^distilled:.*/distilled: <img src=x>/' spec/sm90a/LDS.txt >"spec/it's <odd>/LDS.txt"
exits 0 cusass-gen --html spec -o all
contains "all/it's <odd>/LDS.html" '&#60;script&#62;alert(&#34;1&#34;)&#60;/script&#62; &#38; so'
contains all/index.html '<a href="it%27s%20%3codd%3e/index.html">it&#39;s &#60;odd&#62;</a>'
if grep -rE '<(img|odd|script>)' all; then fail 'text became markup'; fi

check 'nothing is loaded from elsewhere, and every link has its file'
if grep -rE 'https?:|//[a-z]*\.' all; then fail 'there is an outside address'; fi
grep -ohE '(href|src)=[^#" >]+' all/sm90a/*.html | sed 's/.*=//' | sort -u |
  while read -r link; do [ -f "all/sm90a/$link" ] || fail "$link is missing"; done

check 'a reference and C files leave each other alone, and a removed document takes its page along'
exits 0 cusass-gen spec/sm90a -o one
exits 0 cusass-gen --html --check spec/sm90a -o one
rm spec/sm90a/BRA.txt
exits 1 cusass-gen --html --check spec -o all
exits 0 cusass-gen --html spec/sm90a -o one
[ -f one/BRA.c ] && [ ! -e one/BRA.html ]
