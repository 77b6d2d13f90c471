#!/bin/sh
# Documents as people save them, sets with parents, and cusass-gen --diff.
. tests/support/shell.sh
published=$ROOT/spec/sm90a_published
tab=$(printf '\t')

fresh() { rm -rf new && mkdir new && cp "$published"/*.txt new/; }

same_forms() {
  exits 0 cusass-gen --diff "$published" new
  equal "$(cat stdout stderr)" ''
}

# each COMMAND...: a copy of the published set with every document passed through the command.
each() {
  check "documents passed through $*"
  fresh
  for file in "$published"/*.txt; do "$@" <"$file" >"new/${file##*/}"; done
  same_forms
}

each sed "s/\$/$(printf '\r')/"
each sed "1s/^/$(printf '\357\273\277')/"
each sed "s/ /$(printf '\302\240')/g"
each sed "s/\$/$tab$tab  /"
each sed G
each grep .
each sed 's/Modifier Group/MODIFIER GROUP/; s/^key/Key/; s/operand/Operand/g'
each awk 'NR == 1 { print "Nvidia SM90a Instruction Set Architecture\nkept 2024: a copy\n" } 1'

# The markup of the published pages.
html() {
  awk -F "$tab" 'BEGIN { print "<style>\n .instviz td { border: 1px }\n</style>" }
    /^[01]+( |$)/ { sub(/ /, "</td><td>"); print "<tr><td>" $0 "</td></tr>"; next }
    NF > 1 {
      printf "<tr class=\"\">"
      for (i = 1; i <= NF; i += span) {
        for (span = 1; i + span <= NF && $(i + span) == ""; span++) continue
        printf "<td class=\"\" colspan=\"%d\" style=\"a>b\">%s</td>", span, $i
      }
      print "</tr>"; next
    }
    { sub(/ /, "</span> \\&nbsp;\n  <span class='\''x'\''>"); print "<div><span>" $0 "</span></div>" }'
}

saved_by_browser() {
  echo '<!DOCTYPE html><!-- saved from <p>url --><html><head><title>key: 1</title>'
  echo '<script>if (a<b) c = "<p>key: 2";</script></head><body>'
  html | sed 's/<td/\n  <TD/g; s/colspan/COLSPAN/g'
  echo '</body></html>'
}

each html
each saved_by_browser

check 'a document is told by its content, and other files are passed over'
fresh
mv new/BRA.txt 'new/z (1).tsv'
mv new/DSETP.txt new/DSETP
html <new/I2I.txt >new/page.htm && rm new/I2I.txt
echo '<h1> Nvidia SM90a Instruction Set Architecture</h1><a href="NOP.html">NOP</a>' >new/index.html
printf 'Measured documents\n=======\nREAD this: each has a key: line.\n1 2 3 4\n' >new/README.txt
: >new/NOTES.txt
cp "$BUILD/cusass-gen" new/program
cp new/DSETP new/DSETP~ && cp new/page.htm new/page.htm.orig
mkdir new/page_files
same_forms

refused() {
  exits 1 cusass-gen --diff "$published" "$1"
  contains stderr "$2"
}

check 'an error in HTML names the line of the file'
sed 's/operand 1/operand 7/' "$published/I2I.txt" | html >new/page.htm
refused new 'new/page.htm:17:'

check 'bad folders'
fresh && cp new/BRA.txt new/copy.txt && refused new 'BRA also has the document new/BRA.txt'
fresh && : >new/FADD.tsv && refused new 'new/FADD.tsv:1:1: error: the file holds no instruction'
fresh && echo '<h1>404</h1>' >new/FADD.html && refused new 'FADD.html:1:5: error: the file holds no'
fresh && mv new/BRA.txt bra && iconv -t UTF-16 bra >new/bra && refused new 'save the file as UTF-8'
fresh && mv new/BRA.txt bra && sed "s/$tab/,/g; s/^[dB].*/\"&\"/" bra >new/a.csv && refused new a.csv:
fresh && mkfifo new/pipe.txt && refused new 'no regular file'
fresh && expand "$published/BRA.txt" >new/BRA.txt && refused new 'tabs became spaces'
mkdir none && refused none 'no document'
refused missing 'missing: error: '

check 'a form is changed, down to the field'
fresh
zeros="0${tab}0${tab}0${tab}0${tab}0${tab}0${tab}0${tab}0" r="operand 1$tab$tab$tab$tab$tab$tab$tab"
sed "s/$zeros$tab$r$tab$zeros/$r$tab$zeros$tab$zeros/; 16s/S8/S4/" "$published/I2I.txt" >new/I2I.txt
exits 0 cusass-gen --diff "$published" new
contains stdout 'I2I_S32_SAT_R_R: operand 1 moved from 32-39 to 24-31'
contains stdout 'I2I_S32_SAT_R_R: reuse of operand 1 moved from bit 123 to bit 122'
contains stdout 'I2I_S32_SAT_R_I: Modifier Group 1 row 01 changed from .S8 to .S4'
lacks stdout _UR
lacks stdout BRA

mkdir base child alias
sed -n '/^...document$/,/^checksum/p' "$ROOT/docs/documents.md" | sed 1d >base/LDS.txt

# changed SED_SCRIPT LINE
changed() {
  check "--diff after $1"
  sed "$1" base/LDS.txt >child/LDS.txt
  exits 0 cusass-gen --diff base child
  equal "$(cat stdout)" "${2:+LDS_R_mRI: }$2"
}

changed 's/^distilled.*/distilled:/' ''
changed 's/: signed/: scale 4/' 'operand 1.value changed from signed to scale 4'
changed 's/, unsigned alone//' \
  'style of operand 1 changed from drops RZ suffix, unsigned alone to drops RZ suffix'
changed "12s/^0/1/" 'fixed bits changed from 0=0 to 0=1'
changed '12s/(0)/(1)/' 'unprinted bits changed from 32-39=00000000 to 32-39=11111111'
changed '/^11 X16/d' 'Operand 1 operand modifiers row 11 changed from .X16 to illegal'
changed '/^01 X4/{h;d;}; /^10 X8/G' 'Operand 1 operand modifiers has its rows in another order'
changed 's/^evidence/illegal: 73=1\n&/' 'illegal pattern added: 73=1'
changed 's/^evidence/exception: 73=1 flips 32\n&/' 'exceptions added: 73=1 flips 32'
changed 's/^evidence/alias: A. if operand 0 is RZ\n&/' 'aliases added: A. if operand 0 is 255'
changed 's/predicate/uniform &/' 'guard changed from P to UP'
changed '/^shows/d' 'shown barriers removed: w-bar, r-bar'
changed 's/15, illegal/15, yield 2/' 'schedule under reuse 6-7 14-15 changed from illegal to yield 2'

check 'a set has the documents of its ancestors, unless it has its own or goes without'
cp "$published/I2I.txt" "$published/DSETP.txt" base/
sed 's/LDS_R_mRI/LDS_OWN/' base/LDS.txt >child/LDS.txt
printf 'nvdisasm 13.2\r\n# a comment\nParent base\nwithout dsetp\n' >child/set.facts
echo 'parent child' >alias/set.facts
exits 0 cusass-gen --diff base alias/
equal "$(grep -v '^DSETP.*: removed$' stdout | tr '\n' ' ')" 'LDS_OWN: added LDS_R_mRI: removed '
equal "$(grep -c DSETP stdout)" 5

check 'the nearest set that states the spacing decides it'
echo 'spacing 102-103' >>child/set.facts
exits 0 cusass-gen --diff base alias
equal "$(grep spacing stdout)" 'set: spacing added: 102-103'
echo 'spacing none' >>alias/set.facts
exits 0 cusass-gen --diff base alias
lacks stdout spacing

bad_facts() {
  check "set.facts with $1"
  printf '%b\n' "$1" >child/set.facts
  refused child "$2"
}

bad_facts 'parent ../base' 'child/set.facts:1:8: error: expected a name'
bad_facts 'parent gone' 'folder gone is missing'
bad_facts 'parent alias' 'is its own ancestor'
bad_facts 'parent base\nparent alias' 'set.facts:2:8: error: line 1 already says this'
bad_facts 'uncle base' 'expected nvdisasm, parent, spacing, without'
bad_facts 'spacing 102\nspacing none' 'line 1 already says this'
bad_facts 'spacing 105' 'child/set.facts:1:9: error'

check 'two forms cannot share a name'
sed 's/LDS_R_mRI/I2I_S32_SAT_R_R/' base/LDS.txt >child/LDS.txt
bad_facts 'parent base' 'is also named I2I_S32_SAT_R_R'
