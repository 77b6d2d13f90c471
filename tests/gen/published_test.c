/* The repairs of published pages. The true positions and texts are nvdisasm's. */
#include "tests/support/documents.h"
#include "tests/support/suite.h"

#include "gen/model/spelling.h"

#include <stdlib.h>
#include <string.h>

static struct document document;
static cusass_report notes;

static void parse(cusass_buffer text) {
  cusass_buffer errors = {0};
  ck_assert_msg(parse_capturing(text, &document, &notes, &errors), "%s", errors.data);
  free(errors.data);
  free(text.data);
}

static void release(void) {
  document_free(&document);
  document = (struct document){0};
  cusass_report_free(&notes);
}

static bool has_note(const char *text) {
  cusass_buffer lines = {0};
  cusass_report_print(&notes, &lines);
  bool found = strstr(buffer_string(&lines), text) != NULL;
  free(lines.data);
  return found;
}

static void say_table(cusass_buffer *out, const struct table *table) {
  say(out, " [");
  say_bits(out, table->bits);
  for (size_t k = 0; k < table->rows.count; k++)
    say(out, " %u=%s", table->rows.items[k].value, table->rows.items[k].text);
  say(out, "]");
}

/* Each field with its attributes and flags, then each table, then each illegal pattern. */
static void expect_form(const struct form *form, const char *expected) {
  cusass_buffer out = {0};
  say(&out, "%s:", form->name);
  for (const cusass_slot *slot = form->slots; slot < form->slots + form->slot_count; slot++) {
    for (unsigned part = 0; part < CUSASS_PARTS; part++) {
      if (slot_has(slot, part)) {
        say(&out, " ");
        say_pieces(&out, &slot->parts[part]);
        say_field_attributes(&out, 0, slot, part);
      }
    }
    for (unsigned flag = 0; flag < CUSASS_FLAGS; flag++) {
      if (slot->flag_bits[flag])
        say(&out, " %s=%u", flag_names[flag], slot->flag_bits[flag]);
    }
    say(&out, ";");
  }
  for (size_t i = 0; i < form->tables.count; i++)
    say_table(&out, &form->tables.items[i]);
  for (size_t i = 0; i < form->illegal.count; i++) {
    say(&out, " not ");
    say_pattern(&out, &form->illegal.items[i]);
  }
  ck_assert_str_eq(out.data, expected);
  free(out.data);
}

START_TEST(dsetp_is_read_through_its_missing_columns) {
  static const unsigned opcodes[] = {0x42a, 0x62a, 0x62a, 0xe2a, 0x22a};
  parse(sample_document("DSETP"));
  ck_assert_uint_eq(document.forms.count, COUNT_OF(opcodes));
  for (size_t i = 0; i < COUNT_OF(opcodes); i++)
    ck_assert_uint_eq(document.forms.items[i].fixed.value.lo, opcodes[i]);
  expect_form(&document.forms.items[1],
              "DSETP_P_P_R_cI_P: 81-83; 84-86; 24-31 cNEG=72 cABS=73 reuse=122;"
              " 54-58 40-53, signed, scale 4; 87-89 cNOT=90;"
              " [76-79 0=.MIN 1=.LT 2=.EQ 3=.LE 4=.GT 5=.NE 6=.GE 7=.NUM 8=.NAN 9=.LTU 10=.EQU"
              " 11=.LEU 12=.GTU 13=.NEU 14=.GEU 15=.MAX] [74-75 0=.AND 1=.OR 2=.XOR]");
  ck_assert_uint_eq(document.forms.items[0].slots[3].parts[CUSASS_PART_VALUE].exponent_bits, 11);
  ck_assert_uint_eq(document.forms.items[4].slots[3].flag_bits[REUSE_FLAG], 124);
  ck_assert(has_note("doc:12:43: note: operand 0 is drawn at 80-82, and lies at 81-83"));
  cusass_buffer uses = {0};
  say_uses(&uses, &document.forms.items[1]);
  ck_assert_str_eq(uses.data, "WRITE operand 0 (1 slots) WRITE operand 1 (1 slots) "
                              "READ operand 2 (2 slots) READ operand 4 (1 slots)");
  free(uses.data);
  ck_assert(has_note("note: bits 110-112 are w-bar, not r-bar"));
  ck_assert(has_note("note: passed over a stray copy"));
}
END_TEST

START_TEST(bra_has_a_split_target_and_no_barriers) {
  parse(sample_document("BRA"));
  ck_assert_uint_eq(document.forms.count, 6);
  const struct form *form = &document.forms.items[0];
  expect_form(form, "BRA_P_UP_I: 87-89 cNOT=90; 24-26; 16-23 34-81, signed, scale 4;"
                    " [85-86 0= 1=.INC 2=.DEC] [32-33 1=.U] [84 0= 1=.ANY]");
  ck_assert_uint_eq(form->slots[2].kind, CUSASS_TARGET);
  ck_assert(!form_has_common_field(form, COMMON_WRITE_BARRIER));
  ck_assert(!form_has_common_field(form, COMMON_READ_BARRIER));
}
END_TEST

START_TEST(i2i_takes_its_order_from_the_distilled_line) {
  parse(sample_document("I2I"));
  ck_assert_uint_eq(document.forms.count, 5);
  expect_form(&document.forms.items[2], "I2I_S32_SAT_R_cxI: 16-23; 32-37 40-53, scale 4;"
                                        " [76-77 0=.U8 1=.S8 2=.U16 3=.S16] [ 0=.S32] [ 0=.SAT]");
  cusass_buffer uses = {0};
  say_uses(&uses, &document.forms.items[2]);
  ck_assert_str_eq(uses.data, "WRITE operand 0 (1 slots) READ operand 1.outer (2 slots)");
  free(uses.data);
}
END_TEST

/* A form as the pages would draw it. `cells` lists `FIRST-LAST=label;`, and the rest is 0. */
struct page {
  const char *signature, *distilled, *key, *cells, *tables;
  const char *outcome; /* the form, or why it is left out */
};

static void say_page(cusass_buffer *out, const struct page *page) {
  cusass_buffer cells = {0};
  say(&cells,
      "%s12-15=predicate;105-108=stall;109=y;110-112=r-bar;113-115=w-bar;116-121=b-mask;"
      "122-125=reuse;",
      page->cells);
  const char *labels[WORD_BITS] = {0};
  for (char *at = cells.data; *at;) {
    unsigned long first = strtoul(at, &at, 10);
    unsigned long last = *at == '-' ? strtoul(at + 1, &at, 10) : first;
    for (unsigned long bit = first; bit <= last; bit++)
      labels[bit] = bit == first || bit == ROW_BITS ? at + 1 : "";
    at = strchr(at, ';');
    *at++ = '\0';
  }
  say(out, "%s\ndistilled: %s\nkey: %s\n", page->signature, page->distilled, page->key);
  for (unsigned cell = 0; cell < 2 * WORD_BITS; cell++) {
    unsigned bit = cell / WORD_BITS * ROW_BITS + cell % ROW_BITS;
    if (cell % WORD_BITS < ROW_BITS)
      say(out, "%u", bit % 8);
    else
      say(out, "%s", labels[bit] ? labels[bit] : "0");
    say(out, "%s", (cell + 1) % ROW_BITS ? "\t" : "\n");
  }
  say(out, "%s", page->tables);
  free(cells.data);
}

#define TWO_REGISTERS "16-23=operand 0;24-31=operand 1;"

static const struct page pages[] = {
    /* A row replaces a modifier of the signature; flags that exclude each other share a place. */
    {"UISETP.AND", "@UP0 UISETP.U32.AND;", "K", "73-74=modi 1;",
     "Modifier Group 1\n00 U32.\n01\n10 U32.OR.\n11 OR.\n",
     "UISETP: [73-74 0=.U32 1= 2=.U32 3=] [73-74 0=.AND 1=.AND 2=.OR 3=.OR]"},
    {"FMUL", "@P0 FMUL;", "K", "76=FMZ;77=SAT;80=FTZ;", "",
     "FMUL: [76 80 0= 1=.FMZ 2=.FTZ] [77 0= 1=.SAT]"},
    /* Tables follow the cells, whatever their numbers; a row that lost a modifier goes. */
    {"SHF", "@P0 SHF.L.S64;", "K", "73=modi 1;76=modi 1;",
     "Modifier Group 1\n0 S64.\n1 U64.\nModifier Group 2\n0 L.\n1 R.\n",
     "SHF: [76 0=.L 1=.R] [73 0=.S64 1=.U64]"},
    {"QGMMA", "@P0 QGMMA.E4M3.E4M3;", "K", "76-77=modi 1;",
     "Modifier Group 1\n00 E4M3.\n01 E5M2.\n10 E5M2.\n11 E5M2.E5M2.\n",
     "QGMMA: [76-77 0=.E4M3 1=.E5M2 3=.E5M2] [76-77 0=.E4M3 1=.E4M3 3=.E5M2]"},
    {"BAR", "@P0 BAR.SYNC;", "K", "77=modi 1;80=DEFER_BLOCKING;",
     "Modifier Group 1\n0 SYNC.\n1 ARV.\n",
     "BAR: [77 0=.SYNC 1=.ARV] [80 0= 1=.DEFER_BLOCKING] not 77=1 80=1"},
    /* Suffixes, names, an inverted predicate and a register without cells. */
    {"STG [R+UR]", "@P0 STG [R0.U32+UR0] ;", "K", "24-31=operand 0;64-70=operand 1;90=modi;",
     "Operand 0 operand modifiers\n0 U32.\n1 64.\n",
     "STG_mRUR: 24-31 64-69; [90 0=.U32 1=.64] not 72=0 90=1 not 24-31=11111111 90=1"},
    {"DEPBAR SB", "@P0 DEPBAR SB0;", "DEPBAR_SB", "43-46=operand 0;", "",
     "DEPBAR_N:; [44-46 0=SB0 1=SB1 2=SB2 3=SB3 4=SB4 5=SB5]"},
    {"TLD4 ARRAY_D", "@P0 TLD4 ARRAY_2D ;", "TLD4_ARRAY_D", "61=1;62=operand 0;63=1;", "",
     "TLD4_N:; [62 0=ARRAY_2D 1=ARRAY_CUBE]"},
    {"HMMA UP", "@P0 HMMA UP6 ;", "K", "87=1;88-90=operand 0;", "", "HMMA_UP: 87-89, inverted;"},
    {"R2P P", "@P0 R2P PR;", "K", "", "", "R2P_N:; [ 0=PR]"},
    {"BAR R, R", "@P0 BAR R0, R0;", "K", "32-39=operand 1;", "", "BAR_R_R: 32-39; 32-39;"},

    {"NEW R", "@P0 NEW R0;", "K", "48-55=operand 0;", "",
     "doc:5:102: warning: left out K: no known R field fits operand 0, drawn at 48-55"},
    {"NEW R, UR", "@P0 NEW R0, UR1;", "K", "16-23=operand 0;", "", "operand 1 has no cells"},
    {"NEW R, R", "@P0 NEW R0, R0;", "K", TWO_REGISTERS "99=cNEG;", "",
     "known to own cNEG at bit 99"},
    {"NEW", "@P0 NEW;", "K", "72=A;73=B;", "", "the print order of .A and .B is unknown"},
    {"NEW", "@P0 NEW.INVALID0;", "K", "", "", "no row gives a legal modifier"},
    {"NEW", "@P0 NEW;", "K", "72=modi 1;", "Modifier Group 1\n0 A.\n1 B.\n", "lacks `A`"},
    {"NEW KIND", "@P0 NEW X;", "NEW_KIND", "72-73=operand 0;", "", "no known KIND field"},
    {"NEW SNOWFLAKE", "@P0 NEW ???255;", "NEW_SNOWFLAKE", "", "", "the illegal operand `???255`"},
    {"NEW", "NEW;", "K", "", "", "does not show its guard"},
};

START_TEST(general_rules_mend_a_form_or_leave_it_out) {
  cusass_buffer text = {0};
  say_page(&text, &pages[_i]);
  parse(text);
  bool left_out = !strncmp(pages[_i].signature, "NEW", 3);
  ck_assert_uint_eq(has_note(": warning: left out"), left_out);
  ck_assert_uint_eq(document.forms.count, !left_out);
  if (left_out)
    ck_assert_msg(has_note(pages[_i].outcome), "%s", notes.messages.items[0].text);
  else
    expect_form(&document.forms.items[0], pages[_i].outcome);
}
END_TEST

/* These are drawn as on the sm_89 pages. An empty outcome is a form that is left out. */
static const struct {
  unsigned sm;
  struct page page;
} by_architecture[] = {
    {89, {"LDG P", "@P0 LDG P5 ;", "K", "64-66=operand 0;", "", "LDG_P: 64-66, inverted;"}},
    {89, {"P2R INT_IMM", "@P0 P2R 0x0;", "K", "32-63=operand 0;", "", "P2R_I: 32-63, signed;"}},
    {90, {"P2R INT_IMM", "@P0 P2R 0x0;", "K", "32-63=operand 0;", "", "P2R_I: 32-63;"}},
    {0, {"P2R INT_IMM", "@P0 P2R 0x0;", "K", "32-63=operand 0;", "", ""}},
    {0, {"MOV R", "@P0 MOV R0;", "K", "16-23=operand 0;", "", "MOV_R: 16-23;"}},
    {86, {"MOV R", "@P0 MOV R0;", "K", "16-23=operand 0;", "", ""}},
    {89, {"F2I.U64", "@P0 F2I.U64;", "K", "84-85=modi 1;", "Modifier Group 1\n", ""}}};

START_TEST(facts_hold_only_where_they_were_checked) {
  const struct page *page = &by_architecture[_i].page;
  cusass_buffer text = {0};
  say_page(&text, page);
  ck_assert(document_parse("doc", text.data, text.size, by_architecture[_i].sm, &document, &notes));
  free(text.data);
  ck_assert_uint_eq(document.forms.count, *page->outcome != 0);
  if (*page->outcome)
    expect_form(&document.forms.items[0], page->outcome);
  else
    ck_assert(has_note(": warning: left out"));
}
END_TEST

START_TEST(a_form_that_no_word_reaches_is_passed_over) {
  cusass_buffer text = {0};
  say_page(&text, &(struct page){"OUT SNOWFLAKE", "@P0 OUT ???0;", "OUT_SNOWFLAKE",
                                 "16-23=operand 0;", "", ""});
  say_page(&text, &(struct page){"OUT", "@P0 OUT;", "OUT",
                                 "16=1;17=1;18=1;19=1;20=1;21=1;22=1;23=1;", "", ""});
  parse(text);
  ck_assert_uint_eq(document.forms.count, 1);
  ck_assert_str_eq(document.forms.items[0].name, "OUT");
}
END_TEST

START_TEST(an_indirect_branch_adds_a_number) {
  cusass_buffer text = {0};
  say_page(&text, &(struct page){"BRX R, INT_IMM", "@P0 BRX R0 0x10;", "K",
                                 "24-31=operand 0;33-81=operand 1;", "", ""});
  parse(text);
  ck_assert_uint_eq(document.forms.items[0].slots[1].kind, CUSASS_INT);
}
END_TEST

START_TEST(repeated_keys_get_names_that_do_not_depend_on_order) {
  const struct page twins[] = {{"MOV R", "@P0 MOV R0;", "K", "16-23=operand 0;", "", ""},
                               {"MOV R", "@P0 MOV R0;", "K", "0=1;16-23=operand 0;", "", ""}};
  char names[2][NAME_SIZE];
  for (unsigned first = 0; first < 2; first++) {
    cusass_buffer text = {0};
    for (unsigned i = 0; i < 3; i++)
      say_page(&text, &twins[(first + i) % 2]);
    release();
    parse(text);
    ck_assert(has_note("a repeat of the form on line 1"));
    ck_assert_uint_eq(document.forms.count, 2);
    ck_assert_str_ne(document.forms.items[0].name, document.forms.items[1].name);
    memcpy(names[first], document.forms.items[first].name, NAME_SIZE);
  }
  ck_assert_str_eq(names[0], names[1]);
}
END_TEST

void add_tests(TCase *tests) {
  tcase_add_checked_fixture(tests, NULL, release);
  tcase_add_test(tests, dsetp_is_read_through_its_missing_columns);
  tcase_add_test(tests, bra_has_a_split_target_and_no_barriers);
  tcase_add_test(tests, i2i_takes_its_order_from_the_distilled_line);
  tcase_add_loop_test(tests, general_rules_mend_a_form_or_leave_it_out, 0, COUNT_OF(pages));
  tcase_add_loop_test(tests, facts_hold_only_where_they_were_checked, 0, COUNT_OF(by_architecture));
  tcase_add_test(tests, a_form_that_no_word_reaches_is_passed_over);
  tcase_add_test(tests, an_indirect_branch_adds_a_number);
  tcase_add_test(tests, repeated_keys_get_names_that_do_not_depend_on_order);
}
