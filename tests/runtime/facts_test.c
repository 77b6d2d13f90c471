/* Facts about instructions. The expected ones follow from the PTX that compiles to each text. */
#include "cusass_sm90a.h"
#include "gen/facts/rules.h"
#include "tests/support/random_forms.h"
#include "tests/support/suite.h"

#include <stdio.h>
#include <string.h>

enum { ADDRESS = 0x100 };

struct sample {
  const cusass_form *form;
  cusass_word word;
};

static struct sample assemble(const char *text) {
  const cusass_control control = {.stall = 1};
  const cusass_context context = {.address = ADDRESS, .control = &control};
  cusass_word word;
  ck_assert_msg(!cusass_assemble(&cusass_sm90a, text, strlen(text), &context, &word, NULL), "%s",
                text);
  return (struct sample){cusass_classify(&cusass_sm90a, word), word};
}

static const struct {
  const char *text, *flow;
  cusass_target_kind target_kind;
  uint64_t target;
} flows[] = {{"@P0 FFMA R0, R1, R2, R3", "next", CUSASS_TARGET_NONE, 0},
             {"BRA 0x40", "branch", CUSASS_TARGET_JUMP, 0x40},
             {"@!P0 BRA 0x400", "branch conditional", CUSASS_TARGET_JUMP, 0x400},
             {"@!PT BRA 0x400", "branch conditional", CUSASS_TARGET_JUMP, 0x400},
             {"BRA P1, 0x400", "branch conditional", CUSASS_TARGET_JUMP, 0x400},
             {"BRA !PT, 0x400", "branch conditional", CUSASS_TARGET_JUMP, 0x400},
             {"BRA.U UP0, 0x400", "branch conditional", CUSASS_TARGET_JUMP, 0x400},
             {"BRA.DIV 0x400", "branch conditional", CUSASS_TARGET_JUMP, 0x400},
             {"BRA.DIV UR4, 0x400", "branch conditional", CUSASS_TARGET_JUMP, 0x400},
             {"BRX R2 -0x110", "branch indirect", CUSASS_TARGET_BASE, 0},
             {"JMP 0x400", "branch absolute", CUSASS_TARGET_JUMP, 0x400},
             {"JMP c[0x2][0x10]", "branch indirect absolute", CUSASS_TARGET_NONE, 0},
             {"JMX R2 0x20", "branch indirect absolute", CUSASS_TARGET_BASE, 0x20},
             {"CALL.REL.NOINC 0x400", "call", CUSASS_TARGET_JUMP, 0x400},
             {"CALL.REL.NOINC R2 0x0", "call indirect", CUSASS_TARGET_BASE, 0},
             {"CALL.ABS.NOINC 0x400", "call absolute", CUSASS_TARGET_JUMP, 0x400},
             {"CALL.ABS.NOINC R2", "call indirect absolute", CUSASS_TARGET_BASE, 0},
             {"RET.REL.NODEC R20 0x0", "return indirect", CUSASS_TARGET_BASE, 0},
             {"RET.ABS.NODEC R20 0x0", "return indirect absolute", CUSASS_TARGET_BASE, 0},
             {"EXIT", "exit", CUSASS_TARGET_NONE, 0},
             {"@P1 EXIT", "exit conditional", CUSASS_TARGET_NONE, 0},
             {"BPT.TRAP 0x1", "trap", CUSASS_TARGET_NONE, 0},
             {"BPT.INT 0x1", "next", CUSASS_TARGET_NONE, 0},
             {"BSSY B0, 0x400", "next", CUSASS_TARGET_JOIN, 0x400},
             {"WARPSYNC.COLLECTIVE R2, 0x400", "next", CUSASS_TARGET_JOIN, 0x400},
             {"LEPC R20, 0x400", "next", CUSASS_TARGET_ADDRESS, 0x400}};

START_TEST(flows_and_targets) {
  struct sample sample = assemble(flows[_i].text);
  cusass_flow flow = cusass_get_flow(sample.form, sample.word);
  char text[64];
  snprintf(text, sizeof text, "%s%s%s%s", cusass_flow_name(flow.kind),
           flow.is_conditional ? " conditional" : "", flow.is_indirect ? " indirect" : "",
           flow.is_absolute ? " absolute" : "");
  ck_assert_str_eq(text, flows[_i].flow);
  ck_assert_uint_eq(cusass_form_facts(sample.form)->target, flows[_i].target_kind);
  uint64_t target = 0;
  ck_assert(cusass_get_target(sample.form, sample.word, ADDRESS, &target) ==
            (flows[_i].target_kind != CUSASS_TARGET_NONE));
  ck_assert_uint_eq(target, flows[_i].target);
}

START_TEST(a_target_is_set_on_a_bare_word) {
  static const char *const pairs[][2] = {{"@P0 BRA 0x4000", "@P0 BRA 0x20"},
                                         {"JMP 0x4000", "JMP 0x20"},
                                         {"BRX R2 -0x110", "BRX R2 -0xf0"}};
  for (size_t i = 0; i < sizeof pairs / sizeof *pairs; i++) {
    struct sample sample = assemble(pairs[i][0]);
    cusass_word expected = assemble(pairs[i][1]).word;
    ck_assert_uint_eq(cusass_set_target(sample.form, &sample.word, ADDRESS, 0x20), CUSASS_OK);
    cusass_status status = cusass_set_target(sample.form, &sample.word, ADDRESS, 0x22);
    ck_assert_uint_eq(CUSASS_ERROR(status), CUSASS_MISALIGNED);
    ck_assert(sample.word.lo == expected.lo && sample.word.hi == expected.hi);
  }
  struct sample nop = assemble("NOP");
  ck_assert_uint_eq(cusass_set_target(nop.form, &nop.word, 0, 0), CUSASS_WRONG_KIND);
}

static const struct {
  const char *text, *access;
} accesses[] = {{"FADD R0, R1, c[0x0][0x210]", "none none 0 none"},
                {"LDG.E R4, desc[UR4][R2.64]", "global load 4 none"},
                {"LDG.E.U8.CONSTANT R4, desc[UR4][R2.64]", "global load 1 none"},
                {"STG.E.128 desc[UR4][R2.64], R4", "global store 16 none"},
                {"LD.E.64 R4, desc[UR4][R2.64]", "generic load 8 none"},
                {"STL.U16 [R1+0x4], R0", "local store 2 none"},
                {"LDC.64 R2, c[0x0][0x210]", "constant load 8 none"},
                {"ULDC UR4, c[0x0][0x210]", "constant load 4 none"},
                {"LDSM.16.M88.4 R4, [R2]", "shared load 16 none"},
                {"STSM.16.M88 [R2], R4", "shared store 4 none"},
                {"ATOMS.CAS.64 R2, [R0], R4, R6", "shared atomic 8 none"},
                {"REDG.E.ADD.F64.RN.STRONG.GPU desc[UR4][R2.64], R4", "global atomic 8 none"},
                {"LDGSTS.E.BYPASS.128 [R1], desc[UR4][R2.64]", "global load 16 shared"},
                {"UBLKCP.S.G [UR4], [UR6], UR8", "global load 0 shared"},
                {"UBLKCP.G.S [UR4], [UR6], UR8", "global store 0 shared"},
                {"SYNCS.PHASECHK.TRANS64.TRYWAIT P0, [UR4], R2", "shared load 8 none"}};

START_TEST(memory_accesses) {
  struct sample sample = assemble(accesses[_i].text);
  cusass_memory_access access = cusass_get_memory(sample.form, sample.word);
  char text[64];
  snprintf(text, sizeof text, "%s %s %u %s", cusass_space_name(access.space),
           cusass_memory_kind_name(access.kind), access.bytes,
           cusass_space_name(access.copy_space));
  ck_assert_str_eq(text, accesses[_i].access);
}

static const struct {
  const char *text;
  cusass_instruction_role role;
  int64_t value;
} roles[] = {{"MOV R20, 0x130", CUSASS_ROLE_LOAD_NUMBER, 0x130},
             {"IMAD.MOV.U32 R20, RZ, RZ, 0x130", CUSASS_ROLE_ADD_NUMBER, 0x130},
             {"BAR.SYNC.DEFER_BLOCKING 0x5, 0x40", CUSASS_ROLE_BLOCK_BARRIER, 5},
             {"USETMAXREG.TRY_ALLOC.CTAPOOL UP0, 0xe8", CUSASS_ROLE_SET_REGISTERS, 0xe8},
             {"WARPGROUP.DEPBAR.LE gsb0, 0x1", CUSASS_ROLE_GROUP_WAIT, 1}};

START_TEST(a_role_names_its_operand) {
  struct sample sample = assemble(roles[_i].text);
  const cusass_facts *facts = cusass_form_facts(sample.form);
  int64_t value = 0;
  ck_assert_uint_eq(facts->role, roles[_i].role);
  ck_assert(cusass_get_value(sample.form, sample.word, (unsigned)facts->role_operand, &value));
  ck_assert_int_eq(value, roles[_i].value);
}

START_TEST(mnemonics_keep_their_constants) {
  ck_assert_uint_eq(cusass_form_facts(assemble("NOP").form)->mnemonic, CUSASS_OP_NOP);
  /* FNV-1a of "FFMA", without its highest bit. */
  ck_assert_uint_eq(CUSASS_OP_FFMA, 0x25838473);
}

static void check_form(const cusass_set *set, const cusass_form *form) {
  const cusass_facts *facts = cusass_form_facts(form);
  ck_assert_msg(facts->category && facts->flow && facts->space && *facts->description,
                "%s of %s is not in spec/instructions.facts", cusass_form_name(form),
                cusass_set_name(set));
  ck_assert_msg(facts->address_operand < 0 || facts->space != CUSASS_SPACE_NONE ||
                    facts->category != CUSASS_CATEGORY_MEMORY ||
                    !strcmp(cusass_form_mnemonic(form), "QSPC"),
                "%s has an address but no access", cusass_form_name(form));
  if (facts->flow >= CUSASS_FLOW_BRANCH && facts->flow <= CUSASS_FLOW_RETURN)
    ck_assert_msg(facts->is_indirect != (facts->target == CUSASS_TARGET_JUMP), "%s",
                  cusass_form_name(form));
}

START_TEST(every_form_of_every_set_has_facts) {
  ck_assert_ptr_nonnull(cusass_sets[0]);
  for (const cusass_set *const *set = cusass_sets; *set; set++) {
    for (const cusass_form *form = NULL; (form = cusass_next_form(*set, form));)
      check_form(*set, form);
  }
  for (unsigned role = CUSASS_ROLE_PADDING; role < CUSASS_ROLES; role++)
    ck_assert_ptr_nonnull(cusass_find_role(&cusass_sm90a, (cusass_instruction_role)role));
}

/* The bytes of the registers that the word loads or stores, or 0 if that is not plain. */
static unsigned data_bytes(const cusass_form *form, cusass_word word, cusass_memory_access access) {
  cusass_access runs[CUSASS_MAX_ACCESSES];
  int count = cusass_word_accesses(form, word, runs);
  unsigned mode = access.kind == CUSASS_MEMORY_LOAD ? CUSASS_WRITE : CUSASS_READ;
  unsigned data = CUSASS_AT_OPERAND + (unsigned)cusass_form_facts(form)->address_operand + 1;
  for (int i = 0; i < count; i++) {
    if ((runs[i].kind == CUSASS_R || runs[i].kind == CUSASS_UR) && runs[i].mode == mode &&
        (mode == CUSASS_WRITE || runs[i].place == data))
      return 4U * runs[i].count;
  }
  return 0;
}

/* The sizes are written by hand, and the registers were measured with `nvdisasm -plr`. */
START_TEST(sizes_agree_with_the_registers) {
  const cusass_set *set = cusass_sets[_i];
  uint64_t random = 1;
  for (const cusass_form *form = NULL; (form = cusass_next_form(set, form));) {
    const cusass_facts *facts = cusass_form_facts(form);
    for (unsigned i = 0; facts->category == CUSASS_CATEGORY_MEMORY && i < 24; i++) {
      cusass_word word;
      if (!random_member(set, form, &random, &word))
        ck_abort_msg("no word decodes as %s", cusass_form_name(form));
      cusass_memory_access access = cusass_get_memory(form, word);
      unsigned bytes = data_bytes(form, word, access);
      char text[CUSASS_TEXT_SIZE];
      cusass_disassemble(set, NULL, word, 0, text);
      /* These spread their data over two operands, expand it, or need more registers than
       * there are. */
      if (access.bytes > 4 * CUSASS_RZ || (access.bytes == 32 && strstr(text, ".256")) ||
          strstr(text, "UNPACK") || strstr(text, ".STAT"))
        continue;
      if (access.bytes && bytes && bytes != (access.bytes + 3U) / 4 * 4)
        ck_abort_msg("%s: %u bytes for %s", cusass_set_name(set), access.bytes, text);
    }
  }
}

START_TEST(a_mnemonic_without_facts_is_unknown) {
  struct form form = {.mnemonic = "BRAVO", .slot_count = 1, .slots = {{.kind = CUSASS_TARGET}}};
  struct form_facts facts = form_facts(&form);
  ck_assert(facts.facts.category == CUSASS_CATEGORY_UNKNOWN && !*facts.facts.description);
  ck_assert(facts.facts.flow == CUSASS_FLOW_UNKNOWN && facts.cases[0].flow == CUSASS_FLOW_UNKNOWN);
  ck_assert_uint_eq(facts.cases[0].memory.space, CUSASS_SPACE_UNKNOWN);
  ck_assert_int_eq(facts.facts.target_operand, 0);
  form_facts_free(&facts);
}

static const char *const wrong_facts[] = {"float FADD: Adds.\nhalf FADD: Adds.",
                                          "float FADD",
                                          "flow for BRA: sideways",
                                          "flow: branch",
                                          "bytes for LDG: .64=eight",
                                          "target for BRA: jump",
                                          "uses for P2R: read 12",
                                          "role for NOP on sm_90: padding"};

START_TEST(a_wrong_fact_is_refused) {
  struct rules rules;
  ck_assert(freopen("/dev/null", "w", stderr));
  ck_assert(!rules_parse("wrong.facts", wrong_facts[_i], strlen(wrong_facts[_i]), &rules));
  rules_free(&rules);
}

void add_tests(TCase *tests) {
  tcase_add_loop_test(tests, flows_and_targets, 0, sizeof flows / sizeof *flows);
  tcase_add_test(tests, a_target_is_set_on_a_bare_word);
  tcase_add_loop_test(tests, memory_accesses, 0, sizeof accesses / sizeof *accesses);
  tcase_add_loop_test(tests, a_role_names_its_operand, 0, sizeof roles / sizeof *roles);
  int sets = 0;
  while (cusass_sets[sets])
    sets++;
  tcase_add_loop_test(tests, sizes_agree_with_the_registers, 0, sets);
  tcase_add_test(tests, a_mnemonic_without_facts_is_unknown);
  tcase_add_loop_test(tests, a_wrong_fact_is_refused, 0, sizeof wrong_facts / sizeof *wrong_facts);
  tcase_add_test(tests, mnemonics_keep_their_constants);
  tcase_add_test(tests, every_form_of_every_set_has_facts);
}
