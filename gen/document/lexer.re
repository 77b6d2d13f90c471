#include "lexer.h"

/* A span holds no NUL, so NUL stands for its end. */
/*!re2c
  re2c:api = custom;
  re2c:api:style = free-form;
  re2c:define:YYCTYPE = "unsigned char";
  re2c:define:YYPEEK = "(unsigned char)(at < span.length ? span.text[at] : 0)";
  re2c:define:YYSKIP = "at++;";
  re2c:define:YYBACKUP = "mark = at;";
  re2c:define:YYRESTORE = "at = mark;";
  re2c:yyfill:enable = 0;
  re2c:indent:string = "  ";

  end = [\x00];
  blank = [ \t];
  digit = [0-9];
  letter = [A-Za-z];
  alnum = [A-Za-z0-9_];
  format = ('measured' | 'hand-kept') blank+ 'document' blank* ",";
*/

enum line_kind classify_line(struct span span) {
  size_t at = 0, mark = 0;
  /*!re2c
    end                                                 { return LINE_END; }
    format                                              { return LINE_FORMAT; }
    'checksum' blank* ":"                               { return LINE_CHECKSUM; }
    "<<<<<<<" blank | "|||||||" blank | ">>>>>>>" blank { return LINE_CONFLICT; }
    ('READ' | 'WRITE' | 'READ_WRITE') blank             { return LINE_USES; }
    'distilled' blank* ":"                              { return LINE_DISTILLED; }
    'key' blank* ":"                                    { return LINE_KEY; }
    digit (" "* "\t" " "* digit){3}                     { return LINE_RULER; }
    digit (blank+ digit){3}                             { return LINE_SPACED_RULER; }
    'Modifier' blank+ 'Group' blank                     { return LINE_HEADING; }
    'Operand' blank+ digit+ " "+ letter                 { return LINE_HEADING; }
    [01]+ (blank | end)                                 { return LINE_ROW; }
    letter+ (blank+ digit+ ("." letter+)?)? blank* ":"  { return LINE_REMARK; }
    *                                                   { return LINE_OTHER; }
  */
}

bool marks_document(struct span span) {
  size_t at = 0, mark = 0;
  /*!re2c
    gap = [ \t,;]+;
    ruler = "1" gap "2" gap "3" gap "4" gap "5" gap "6" gap "7" gap;

    ["]? (format blank* 'format' | 'distilled' blank* ":") { return true; }
    ("0" gap)? ruler ("0" gap)? ruler                      { return true; }
    *                                                      { return false; }
  */
}

size_t word_length(struct span span) {
  size_t at = 0;
  /*!re2c
    (alnum | [?.{}])+ { return at; }
    *                 { return 0; }
  */
}

size_t integer_length(struct span span) {
  size_t at = 0, mark = 0;
  /*!re2c
    "-"? (digit+ | '0x' [0-9A-Fa-f]+) { return at; }
    *                                 { return 0; }
  */
}

size_t binary_length(struct span span) {
  size_t at = 0;
  /*!re2c
    [01]+ { return at; }
    *     { return 0; }
  */
}

bool is_mnemonic(struct span span) {
  size_t at = 0;
  /*!re2c
    [A-Z_] [A-Z0-9_]* { return at == span.length; }
    *                { return false; }
  */
}

bool is_identifier(struct span span) {
  size_t at = 0;
  /*!re2c
    (letter | "_") alnum* { return at == span.length; }
    *             { return false; }
  */
}

bool is_set_name(struct span span) {
  size_t at = 0;
  /*!re2c
    alnum (alnum | ".")* { return at == span.length; }
    *                    { return false; }
  */
}

bool is_row_text(struct span span) {
  size_t at = 0, mark = 0;
  /*!re2c
    part = (alnum | [{},])+;
    ("." part | part) ("." part)* { return at == span.length; }
    *                             { return !span.length; }
  */
}

bool names_illegal_value(struct span span) {
  size_t at = 0, mark = 0;
  /*!re2c
    ([^\x00]* ".")? ("INVALID" | "???") digit* ("." | end) { return true; }
    *                                                      { return false; }
  */
}

bool is_html(struct span span) {
  size_t at = 0, mark = 0;
  /*!re2c
    [ \t\r\n]* "<" [!?A-Za-z] { return true; }
    *                         { return false; }
  */
}
