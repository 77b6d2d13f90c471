/* A form's facts, and the constants that name mnemonics, as C. */
#include "emit.h"
#include "gen/facts/instructions.h"

#include <ctype.h>
#include <inttypes.h>

/* "plain-branch" after "ROLE" is CUSASS_ROLE_PLAIN_BRANCH. */
static void say_constant(cusass_buffer *code, const char *member, const char *family,
                         const char *name) {
  say(code, "%s = CUSASS_%s_", member, family);
  for (; *name; name++)
    say(code, "%c", *name == '-' ? '_' : toupper((unsigned char)*name));
}

static void say_common_facts(cusass_buffer *code, const cusass_facts *facts) {
  say(code, "\n  .facts = {.mnemonic = %#" PRIx32, facts->mnemonic);
  say_constant(code, ", .category", "CATEGORY", cusass_category_name(facts->category));
  say_constant(code, ", .flow", "FLOW", cusass_flow_name(facts->flow));
  say(code, "%s%s", facts->is_indirect ? ", .is_indirect = true" : "",
      facts->is_absolute ? ", .is_absolute = true" : "");
  say_constant(code, ", .space", "SPACE", cusass_space_name(facts->space));
  say(code, ",\n    ");
  if (facts->target) {
    say_constant(code, ".target", "TARGET", target_kind_names[facts->target]);
    say(code, ", ");
  }
  if (facts->role) {
    say_constant(code, ".role", "ROLE", instruction_role_names[facts->role]);
    say(code, ", ");
  }
  say(code,
      ".target_operand = %d, .role_operand = %d, .address_operand = %d, .constant_operand = %d,\n"
      "    .description = ",
      facts->target_operand, facts->role_operand, facts->address_operand, facts->constant_operand);
  say_string(code, facts->description);
  say(code, "},");
}

static void say_case(cusass_buffer *code, const cusass_fact_case *one) {
  const cusass_memory_access *memory = &one->memory;
  say_constant(code, "\n    {.flow", "FLOW", cusass_flow_name(one->flow));
  say(code, "%s", one->is_conditional ? ", .is_conditional = true" : "");
  say(code, "%s", one->widens ? ", .widens = true" : "");
  say_constant(code, ", .memory = {.space", "SPACE", cusass_space_name(memory->space));
  if (memory->kind)
    say_constant(code, ", .kind", "MEMORY", cusass_memory_kind_name(memory->kind));
  say_constant(code, ", .copy_space", "SPACE", cusass_space_name(memory->copy_space));
  if (memory->bytes)
    say(code, ", .bytes = %u", memory->bytes);
  say(code, "}},");
}

static void say_cases(cusass_buffer *code, const struct form_facts *facts) {
  say(code, "\n  .cases = (const cusass_fact_case[]){");
  for (unsigned i = 0; i < facts->case_count; i++)
    say_case(code, &facts->cases[i]);
  say(code, "\n  },");
  if (!facts->choices.count)
    return;
  cusass_piece pieces[CUSASS_TABLE_PIECES] = {{0, 0}};
  word_pieces(facts->bits, pieces, CUSASS_TABLE_PIECES);
  say(code, "\n  ");
  say_c_pieces(code, pieces, CUSASS_TABLE_PIECES);
  say(code, ",\n  .choices = (const uint8_t[]){");
  for (size_t i = 0; i < facts->choices.count; i++) {
    say_item(code, i);
    say(code, "%u", facts->choices.items[i]);
  }
  say(code, "},");
}

static void say_added_uses(cusass_buffer *code, const struct form_facts *facts) {
  if (facts->uses_known)
    say(code, "\n  .uses_known = true,");
  if (!facts->use_count)
    return;
  say(code, "\n  .replaced = %#x, .use_count = %u, .uses = (const cusass_use[]){", facts->replaced,
      facts->use_count);
  for (const cusass_use *use = facts->uses; use < facts->uses + facts->use_count; use++) {
    say(code, "\n    ");
    say_c_use(code, use, NULL);
  }
  say(code, "},");
}

struct symbol emit_facts(const struct emission *emission) {
  struct form_facts facts = form_facts(emission->form);
  cusass_buffer body = {0};
  say_common_facts(&body, &facts.facts);
  struct symbol purpose = hash_letters(body.data, 2 * word_count(facts.bits) + facts.uses_known);
  say_cases(&body, &facts);
  say_added_uses(&body, &facts);
  form_facts_free(&facts);
  return constant_add_for(emission->constants, CONSTANT_FACTS, purpose.text, &body);
}

void emit_mnemonic_constants(cusass_buffer *code, const struct set *set) {
  say(code, "/* Values of cusass_facts.mnemonic. They are the same in every set and release. */\n");
  for (size_t i = 0; i < set->documents.count; i++) {
    const char *mnemonic = set->documents.items[i].document.mnemonic;
    say(code, "#define CUSASS_OP_%s %#" PRIx32 "\n", mnemonic, mnemonic_constant(mnemonic));
  }
  say(code, "\n");
}
