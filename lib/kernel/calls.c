#include "calls.h"

#include <stdlib.h>

enum {
  LOAD_WINDOW = 32,      /* how far before its call a return address is nearly always loaded */
  FAR_LOAD_WINDOW = 256, /* and how far we look otherwise */
  OWN_PC_WINDOW = 32,    /* how far we look for an instruction that loads its own address */
  RETURN_WINDOW = 32,    /* how far before a return we look for its address */
  CALLEE_WINDOW = 4096   /* how far into a function we look for its return */
};

#define NO_PLACE SIZE_MAX

bool follows_call(const cusass_kernel *kernel, size_t index) {
  return index && index <= kernel->statements.count &&
         facts_at(kernel, index - 1)->flow == CUSASS_FLOW_CALL;
}

/* For each place, whether some instruction loads its address by a label. */
static bool *find_loaded_places(const cusass_kernel *kernel) {
  size_t count = kernel->statements.count;
  bool *loaded = calloc(count + 1, sizeof *loaded);
  for (size_t i = 0; loaded && i < count; i++) {
    const cusass_statement *statement = &kernel->statements.items[i];
    if (statement->target && statement->target < kernel->labels.count &&
        kernel->labels.items[statement->target].index <= count &&
        facts_at(kernel, i)->target == CUSASS_TARGET_ADDRESS)
      loaded[kernel->labels.items[statement->target].index] = true;
    CUSASS_EACH_ANNOTATION(annotation, kernel, statement) {
      if (annotation->kind == CUSASS_ANNOTATION_JUMP || annotation->label >= kernel->labels.count)
        continue;
      uint64_t offset = offset_of_label(kernel, annotation->label) + (uint64_t)annotation->addend;
      if (annotation->label && offset <= offset_of_index(count))
        loaded[offset / CUSASS_WORD_BYTES] = true;
    }
  }
  return loaded;
}

static bool loads_own_address(const cusass_facts *facts) {
  return facts->role == CUSASS_ROLE_LOAD_PC && facts->target == CUSASS_TARGET_NONE;
}

/* The instruction that loads its own address on behalf of a call, or NO_PLACE. */
static size_t find_own_address_load(const cusass_kernel *kernel, size_t call) {
  for (size_t i = call; i-- > 0 && call - i <= OWN_PC_WINDOW;) {
    const cusass_facts *facts = facts_at(kernel, i);
    if (loads_own_address(facts))
      return i;
    if (facts->flow == CUSASS_FLOW_CALL)
      break;
  }
  return NO_PLACE;
}

bool serves_call(const cusass_kernel *kernel, size_t index) {
  for (size_t i = index + 1; i < kernel->statements.count && i - index <= OWN_PC_WINDOW; i++)
    if (facts_at(kernel, i)->flow == CUSASS_FLOW_CALL)
      return find_own_address_load(kernel, i) == index;
  return false;
}

static bool calls_embedded_function(const cusass_kernel *kernel, size_t call) {
  cusass_label target = kernel->statements.items[call].target;
  return target < kernel->labels.count && kernel->labels.items[target].is_function;
}

/* Compilers also use a call as a conditional branch, which never returns. */
static bool is_call_as_branch(const cusass_kernel *kernel, size_t call) {
  if (calls_embedded_function(kernel, call) || !kernel->statements.items[call].target)
    return false;
  cusass_flow flow = flow_at(kernel, call);
  return flow.is_conditional && !flow.is_indirect;
}

/* The only general register that the statement reads, or writes; CUSASS_RZ if there is no such. */
static unsigned sole_register(const cusass_kernel *kernel, size_t index, unsigned mode) {
  cusass_word word = kernel->statements.items[index].word;
  const cusass_form *form = cusass_classify(kernel->set, word);
  cusass_access runs[CUSASS_MAX_ACCESSES];
  int count = form ? cusass_word_accesses(form, word, runs) : 0;
  unsigned found = CUSASS_RZ;
  for (int i = 0; i < count; i++) {
    if (runs[i].kind != CUSASS_R || !(runs[i].mode & mode))
      continue;
    if (found != CUSASS_RZ)
      return CUSASS_RZ;
    found = runs[i].first;
  }
  return found;
}

/* Follows a return's register back through moves, as far as `start`. Gives the register that it
 * came from, or CUSASS_RZ; then `*source` is the last statement that wrote it. */
static unsigned trace_return_register(const cusass_kernel *kernel, size_t start, size_t end,
                                      size_t *source) {
  unsigned found = sole_register(kernel, end, CUSASS_READ);
  for (size_t i = end; i-- > start && found != CUSASS_RZ;) {
    if (sole_register(kernel, i, CUSASS_WRITE) == found) {
      found = sole_register(kernel, i, CUSASS_READ);
      *source = i;
    }
  }
  return found;
}

/* The register in which the callee expects its return address, or CUSASS_RZ. Functions that are
 * called through a pointer all follow one convention. */
static unsigned return_register(const cusass_kernel *kernel, size_t call) {
  enum { CONVENTIONAL_REGISTER = 20 };
  cusass_label target = kernel->statements.items[call].target;
  if (target <= CUSASS_START || target >= kernel->labels.count)
    return CONVENTIONAL_REGISTER;
  size_t start = kernel->labels.items[target].index;
  size_t source = NO_PLACE;
  for (size_t end = start; end < kernel->statements.count && end - start < CALLEE_WINDOW; end++)
    if (facts_at(kernel, end)->flow == CUSASS_FLOW_RETURN)
      return trace_return_register(kernel, start, end, &source);
  return CUSASS_RZ;
}

/* The place whose offset the statement loads as a plain number, or NO_PLACE. */
static size_t place_loaded_by(const cusass_kernel *kernel, size_t index) {
  const cusass_statement *statement = &kernel->statements.items[index];
  const cusass_form *form;
  const cusass_facts *facts = facts_of_word(kernel->set, statement->word, &form);
  int64_t value = 0;
  return facts->role == CUSASS_ROLE_LOAD_NUMBER &&
                 cusass_get_value(form, statement->word, (unsigned)facts->role_operand, &value) &&
                 (uint64_t)value < offset_of_index(kernel->statements.count) &&
                 !(value % CUSASS_WORD_BYTES) &&
                 !find_annotation(kernel, index, CUSASS_ANNOTATION_OFFSET) &&
                 !find_annotation(kernel, index, CUSASS_ANNOTATION_RELOCATION)
             ? (size_t)value / CUSASS_WORD_BYTES
             : NO_PLACE;
}

/* The statement from `first` up to the call that loads the offset of `place`, or NO_PLACE. */
static size_t find_offset_load(const cusass_kernel *kernel, size_t first, size_t call,
                               size_t place) {
  size_t found = NO_PLACE;
  size_t count = 0;
  for (size_t i = first; i < call; i++) {
    if (place_loaded_by(kernel, i) == place) {
      found = i;
      count++;
    }
  }
  if (count < 2)
    return found;
  unsigned wanted = return_register(kernel, call);
  for (size_t i = call; wanted != CUSASS_RZ && i-- > first;)
    if (place_loaded_by(kernel, i) == place && sole_register(kernel, i, CUSASS_WRITE) == wanted)
      return i;
  return NO_PLACE;
}

static bool annotate_offset(cusass_kernel *kernel, size_t load, size_t place,
                            cusass_anchor anchor) {
  cusass_annotation offset = {.kind = CUSASS_ANNOTATION_OFFSET,
                              .operand = (uint8_t)facts_at(kernel, load)->role_operand,
                              .label = add_anchored_label(kernel, place, anchor)};
  return offset.label && cusass_kernel_annotate(kernel, load, offset);
}

/* Before sm_90, a call to the driver makes its return address from three parts: the address of an
 * earlier instruction, less that instruction's offset, plus the offset after the call. */
static bool resolve_call(cusass_kernel *kernel, size_t call, size_t after_previous_call) {
  size_t own =
      calls_embedded_function(kernel, call) ? NO_PLACE : find_own_address_load(kernel, call);
  size_t first = own;
  size_t load = NO_PLACE;
  for (size_t window = LOAD_WINDOW; load == NO_PLACE && window <= FAR_LOAD_WINDOW; window *= 8) {
    if (own == NO_PLACE)
      first = call - after_previous_call > window ? call - window : after_previous_call;
    load = find_offset_load(kernel, first, call, call + 1);
  }
  size_t own_load = own == NO_PLACE ? NO_PLACE : find_offset_load(kernel, first, call, own);
  if (load == NO_PLACE || (own != NO_PLACE && own_load == NO_PLACE))
    return true;
  return annotate_offset(kernel, load, call + 1, CUSASS_ANCHOR_PREVIOUS) &&
         (own == NO_PLACE || annotate_offset(kernel, own_load, own, CUSASS_ANCHOR_NEXT));
}

/* Where a function has one caller, ptxas may load the address just before the return instead. */
static bool resolve_return(cusass_kernel *kernel, size_t index, bool *loaded) {
  size_t load = NO_PLACE;
  trace_return_register(kernel, index > RETURN_WINDOW ? index - RETURN_WINDOW : 0, index, &load);
  size_t place = load == NO_PLACE ? NO_PLACE : place_loaded_by(kernel, load);
  if (!follows_call(kernel, place) || (load < place && place <= index))
    return true;
  loaded[place] = true;
  return annotate_offset(kernel, load, place, CUSASS_ANCHOR_PREVIOUS);
}

bool resolve_return_addresses(cusass_kernel *kernel, const struct index_list *sites) {
  bool *loaded = find_loaded_places(kernel);
  bool done = loaded != NULL;
  bool is_complete = true;
  for (size_t i = 0; done && i < sites->count; i++)
    is_complete &= loaded[sites->items[i] + 1] ||
                   facts_at(kernel, sites->items[i])->flow != CUSASS_FLOW_CALL ||
                   is_call_as_branch(kernel, sites->items[i]);
  for (size_t i = 0; done && !is_complete && i < sites->count; i++)
    if (facts_at(kernel, sites->items[i])->flow == CUSASS_FLOW_RETURN)
      done = resolve_return(kernel, sites->items[i], loaded);
  size_t after_previous_call = 0;
  for (size_t i = 0; done && !is_complete && i < sites->count; i++) {
    size_t call = sites->items[i];
    if (facts_at(kernel, call)->flow != CUSASS_FLOW_CALL || is_call_as_branch(kernel, call))
      continue;
    done = loaded[call + 1] || resolve_call(kernel, call, after_previous_call);
    after_previous_call = call + 1;
  }
  free(loaded);
  return done;
}

/* ---- Checking ------------------------------------------------------------------------------- */

struct call_check {
  const cusass_kernel *kernel, *original;
  bool *loaded, *loaded_before;
  cusass_report *report;
};

/* The statement's index in the original, if that is of the same mnemonic; or NO_PLACE. */
static size_t index_before(const struct call_check *check, size_t index) {
  const cusass_statement *statement = &check->kernel->statements.items[index];
  size_t before = (size_t)statement->origin - 1;
  return check->original && before < check->original->statements.count &&
                 have_same_mnemonic(check->kernel->set, statement->word,
                                    check->original->statements.items[before].word)
             ? before
             : NO_PLACE;
}

static bool check_one_call(const struct call_check *check, size_t call) {
  const cusass_kernel *kernel = check->kernel;
  if (check->loaded[call + 1] && calls_embedded_function(kernel, call))
    return true;
  size_t before = index_before(check, call);
  size_t own = find_own_address_load(kernel, call);
  size_t own_before =
      before == NO_PLACE ? NO_PLACE : find_own_address_load(check->original, before);
  bool was_loaded = before != NO_PLACE && check->loaded_before[before + 1];
  if (check->loaded[call + 1]) {
    bool lost_own = own_before != NO_PLACE && check->loaded_before[own_before] && own == NO_PLACE;
    return (own == NO_PLACE ? !lost_own : check->loaded[own]) ||
           KERNEL_ERROR(check->report, kernel, own == NO_PLACE ? call : own,
                        "the return address is reckoned from the instruction that loads its own "
                        "address; keep that one directly after its label, and near its call");
  }
  if (!was_loaded && own_before != NO_PLACE)
    return (own != NO_PLACE && call - own == before - own_before) ||
           KERNEL_ERROR(check->report, kernel, call,
                        "this call returns to a fixed distance after the %s before it, so nothing "
                        "can be added or removed between the two",
                        mnemonic_at(check->original, own_before));
  if (!was_loaded && (own != NO_PLACE || before == call || is_call_as_branch(kernel, call)))
    return true;
  if (!was_loaded && before != NO_PLACE)
    return KERNEL_ERROR(check->report, kernel, call,
                        "this call cannot move, because its return address cannot be resolved; "
                        "write that address as a label");
  return KERNEL_ERROR(check->report, kernel, call,
                      "nothing loads the address after this call, so it would return elsewhere; "
                      "put its return label directly after it");
}

bool check_return_addresses(const cusass_kernel *kernel, const struct index_list *sites,
                            const cusass_kernel *original, cusass_report *report) {
  struct call_check check = {kernel, original, NULL, NULL, report};
  bool done = true;
  for (size_t i = 0; i < sites->count; i++) {
    if (facts_at(kernel, sites->items[i])->flow != CUSASS_FLOW_CALL)
      continue;
    if (!check.loaded) {
      check.loaded = find_loaded_places(kernel);
      check.loaded_before = original ? find_loaded_places(original) : NULL;
    }
    if (!check.loaded || (original && !check.loaded_before)) {
      done = report_no_memory(report);
      break;
    }
    done &= check_one_call(&check, sites->items[i]);
  }
  free(check.loaded);
  free(check.loaded_before);
  return done;
}
