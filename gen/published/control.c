/* The guard, the reuse flags and the legal schedules of a published form. */
#include "published.h"

enum { SOURCE_A = 24, SOURCE_B = 32, SOURCE_C = 64, REUSE_SOURCES = 3 };
enum { UNDER_YIELD = 0xfffe, WITHOUT_YIELD = 0x0ffe0000 };

/* The three sources, A, B and C, start at bits 24, 32 and 64. An immediate, a constant or a uniform
 * register always lies in B's bits, so when it is the third source, the second moves to C's. */
static bool has_moved_to_c(const struct form *form, unsigned operand) {
  for (unsigned i = operand + 1; i < form->slot_count; i++) {
    if (form->slots[i].kind != CUSASS_R &&
        word_meets(slot_bits(&form->slots[i]), word_range(32, 24)))
      return true;
  }
  return false;
}

/* `reuse: A B C` gives the reuse bits of the registers at 24, 32 and 64. Returns those in use. */
static unsigned place_reuse(struct form *form, struct span letters) {
  static const unsigned starts[REUSE_SOURCES] = {SOURCE_A, SOURCE_B, SOURCE_C};
  static const char *const names[REUSE_SOURCES] = {"A", "B", "C"};
  unsigned used = 0;
  for (unsigned source = 0; source < REUSE_SOURCES; source++) {
    struct span letter = take_item(&letters);
    unsigned drawn = take_one_of(&letter, names, REUSE_SOURCES);
    for (unsigned i = 0; drawn < REUSE_SOURCES && i < form->slot_count; i++) {
      cusass_slot *slot = &form->slots[i];
      if (slot->kind != CUSASS_R || slot->parts[CUSASS_PART_REG].pieces[0].start != starts[source])
        continue;
      unsigned bit = starts[source] == SOURCE_C && has_moved_to_c(form, i) ? 1 : drawn;
      slot->flag_bits[REUSE_FLAG] = (uint8_t)(CUSASS_REUSE_BIT + bit);
      used |= 1U << bit;
    }
  }
  return used;
}

/* nvdisasm's rule for the low three reuse bits; it ignores the fourth. */
static uint32_t legal_schedule(unsigned reuse, unsigned used, bool variable_latency) {
  if (!reuse)
    return GENERAL_SCHEDULE;
  bool under_yield = reuse < 6 && (reuse != 3 || used || variable_latency);
  bool without_yield = variable_latency ? reuse < 6 : !(reuse & ~used);
  return (under_yield ? UNDER_YIELD : 0U) | (without_yield ? WITHOUT_YIELD : 0U);
}

bool infer_control(struct inference *inference) {
  struct form *form = inference->form;
  if (!(inference->common_fields & (1U << COMMON_GUARD | 1U << COMMON_UNIFORM_GUARD)) ||
      !form->guard)
    return LEAVE_OUT(inference, inference->drawing->halves[0].where,
                     "the page does not show its guard");
  size_t first = 0;
  const struct published_fact *fact = next_fact(inference, FACT_REUSE, &first);
  unsigned used = fact ? place_reuse(form, fact->body) : 0;
  bool has_write_barrier = form_has_common_field(form, COMMON_WRITE_BARRIER);
  for (unsigned reuse = 0; reuse < REUSE_SETTINGS; reuse++)
    form->schedules[reuse] =
        legal_schedule(reuse % 8, used, !fact && (inference->spaced || !has_write_barrier));
  form->unprinted.mask = word_deposit(~used, word_range(CUSASS_REUSE_BIT, REUSE_BITS));
  if (inference->spaced && has_write_barrier)
    form->traits |= CUSASS_FORM_SHOWS_WRITE_BARRIER;
  if (inference->spaced && form_has_common_field(form, COMMON_READ_BARRIER))
    form->traits |= CUSASS_FORM_SHOWS_READ_BARRIER;
  return true;
}
