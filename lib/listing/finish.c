/* Completes a kernel at its end: gives its branches their labels, ties it to its original, has its
 * control fields chosen, and hands it over. */
#include "cusass_analysis.h"
#include "lib/kernel/compare.h"
#include "reader.h"

#include <inttypes.h>
#include <stdlib.h>

/* What the address comments say about the block as a whole. */
struct placement {
  uint64_t base;       /* the address of the block's first statement */
  uint64_t listed_end; /* just past the highest address comment */
  bool has_moved;      /* some line does not stand at the address in its comment */
  bool needs_labels;   /* otherwise only the words are wanted, and they are final */
  const cusass_kernel *original;
  uint32_t *by_origin; /* for each old statement: 0, 1 + the line that has its address, or SHARED */
};

#define SHARED UINT32_MAX

static uint64_t run_address(struct address_run run, size_t index) {
  return run.address == NO_ADDRESS ? NO_ADDRESS
                                   : run.address + (index - run.index) * CUSASS_WORD_BYTES;
}

static uint64_t listed_address(const struct block *block, size_t index) {
  size_t low = 0;
  for (size_t high = block->addresses.count; high - low > 1;) {
    size_t middle = low + (high - low) / 2;
    *(block->addresses.items[middle].index <= index ? &low : &high) = middle;
  }
  return run_address(block->addresses.items[low], index);
}

/* A kernel starts at 0, and an excerpt without a name at the lowest address in its comments. */
static struct placement place_block(const struct block *block) {
  const struct address_run *runs = block->addresses.items;
  uint64_t lowest = NO_ADDRESS;
  for (size_t i = 0; !block->listed.has_name && !block->earlier && i < block->addresses.count; i++)
    lowest = runs[i].address < lowest ? runs[i].address : lowest;
  struct placement placement = {.base = lowest == NO_ADDRESS ? 0 : lowest};
  for (size_t i = 0; i < block->addresses.count; i++)
    placement.has_moved |= runs[i].address != NO_ADDRESS &&
                           runs[i].address != placement.base + runs[i].index * CUSASS_WORD_BYTES;
  for (size_t i = 0; i < block->addresses.count; i++) {
    size_t next = i + 1 < block->addresses.count ? runs[i + 1].index
                                                 : block->earlier + block->kernel->statements.count;
    uint64_t end = run_address(runs[i], next);
    placement.listed_end =
        end != NO_ADDRESS && end > placement.listed_end ? end : placement.listed_end;
  }
  return placement;
}

static void set_origins(struct reader *reader, struct placement *placement) {
  const struct block *block = &reader->block;
  cusass_statement *statements = block->kernel->statements.items;
  size_t old_count = placement->original->statements.count;
  if (placement->has_moved &&
      !has_memory(reader, (placement->by_origin = calloc(old_count + 1, sizeof(uint32_t)))))
    return;
  for (size_t run = 0; run < block->addresses.count; run++) {
    const struct address_run *each = &block->addresses.items[run];
    size_t end = run + 1 < block->addresses.count ? each[1].index : block->kernel->statements.count;
    uint64_t old = each->address / CUSASS_WORD_BYTES;
    for (size_t i = each->index; i < end && old < old_count; i++, old++) {
      statements[i].origin = (uint32_t)old + 1;
      if (placement->by_origin)
        placement->by_origin[old] = placement->by_origin[old] ? SHARED : (uint32_t)i + 1;
    }
  }
}

/* ---- Branches ------------------------------------------------------------------------------- */

/* Whether the branch's number is the one that the original has, and so means the old place. */
static bool keeps_old_target(const struct reader *reader, const struct branch *branch,
                             const cusass_kernel *original) {
  uint32_t origin = reader->block.kernel->statements.items[branch->index].origin;
  cusass_label target = origin ? original->statements.items[origin - 1].target : 0;
  return branch->is_unchanged ||
         (target &&
          (uint64_t)original->labels.items[target].index * CUSASS_WORD_BYTES == branch->number);
}

/* Where the line with that address comment stands now, or the place after the line before it. */
static size_t find_old_place(const struct placement *placement, uint64_t address) {
  uint64_t old = address / CUSASS_WORD_BYTES;
  if (!placement->by_origin || address % CUSASS_WORD_BYTES ||
      old > placement->original->statements.count)
    return NOWHERE;
  uint32_t line = placement->by_origin[old];
  if (line)
    return line == SHARED ? NOWHERE : line - 1;
  line = old ? placement->by_origin[old - 1] : 0;
  return line && line != SHARED ? line : NOWHERE;
}

/* Once lines have moved, a number may mean the old place or the new one. */
static bool settle_number(struct reader *reader, const struct placement *placement,
                          const struct branch *branch, uint64_t *target) {
  const struct block *block = &reader->block;
  size_t own = block->earlier + branch->index;
  uint64_t index = (branch->number - placement->base) / CUSASS_WORD_BYTES;
  *target = branch->number;
  if (!placement->has_moved || !branch->number ||
      (index < statement_count(reader)
           ? listed_address(block, index) == branch->number
           : !placement->original && branch->number > placement->listed_end &&
                 listed_address(block, own) == placement->base + own * CUSASS_WORD_BYTES))
    return true;
  size_t place = placement->original && keeps_old_target(reader, branch, placement->original)
                     ? find_old_place(placement, branch->number)
                     : NOWHERE;
  *target = place * CUSASS_WORD_BYTES;
  return place != NOWHERE ||
         COMPLAIN_OF(
             reader, branch->index,
             "lines have moved, so the target 0x%" PRIx64
             " may no longer be the one meant; use a label, or correct the address comments",
             branch->number);
}

/* The address of a label that gets none in the kernel, or that is defined nowhere. */
static bool settle_label(struct reader *reader, const struct branch *branch, uint64_t base,
                         uint64_t address, uint64_t *target) {
  uint32_t label = final_label(reader, branch->label);
  size_t index = label_at(reader, label)->index;
  index = index == NOWHERE && is_start_label(reader, label) ? 0 : index;
  *target = index == NOWHERE ? address + CUSASS_WORD_BYTES : base + index * CUSASS_WORD_BYTES;
  if (index != NOWHERE)
    return true;
  struct name name = label_name(reader, label);
  cusass_location where = statement_location(reader, branch->index);
  where.column = branch->column ? branch->column : where.column;
  if (reader->is_lenient)
    REPORT_NOTE(reader->report, where, "the next instruction stands in for '%.*s'", SHOWN(name));
  else
    complain_at(reader, reader->block.earlier + branch->index + 1, where, "unknown label '%.*s'",
                SHOWN(name));
  return reader->is_lenient;
}

static void resolve_branch(struct reader *reader, const struct placement *placement,
                           const struct branch *branch) {
  cusass_kernel *kernel = reader->block.kernel;
  cusass_statement *statement = &kernel->statements.items[branch->index];
  if (branch->label && placement->needs_labels &&
      (statement->target = kernel_label(reader, branch->label)))
    return;
  uint64_t start = placement->base + reader->block.earlier * CUSASS_WORD_BYTES;
  uint64_t address = start + (uint64_t)branch->index * CUSASS_WORD_BYTES;
  uint64_t target = 0;
  if (!(branch->label ? settle_label(reader, branch, placement->base, address, &target)
                      : settle_number(reader, placement, branch, &target)))
    return;
  if (cusass_set_target(branch->form, &statement->word, address, target)) {
    (void)COMPLAIN_OF(reader, branch->index, "the target 0x%" PRIx64 " is out of reach", target);
    return;
  }
  uint64_t index = (target - start) / CUSASS_WORD_BYTES;
  if (!placement->needs_labels || reader->listing->is_snippet || branch->label ||
      target % CUSASS_WORD_BYTES || index > kernel->statements.count)
    return;
  statement->target = !index && cusass_form_facts(branch->form)->target == CUSASS_TARGET_BASE
                          ? CUSASS_START
                          : cusass_kernel_label_at(kernel, index);
  has_memory(reader, statement->target);
}

/* ---- Choosing control fields ---------------------------------------------------------------- */

/* The assigner may add instructions, after which each `.align` needs more padding. */
static bool align_again(struct reader *reader) {
  struct block *block = &reader->block;
  ARRAY(cusass_edit) edits = {0};
  ARRAY(cusass_statement) padding = {0};
  cusass_statement filler = {.line = block->kernel->line};
  bool done = padding_word(block->kernel->set, &filler.word);
  size_t added = 0;
  for (size_t i = 0; done && i < block->alignments.count; i++) {
    const struct alignment *alignment = &block->alignments.items[i];
    size_t index = block->kernel->labels.items[alignment->label].index;
    size_t missing = (0 - (index + added)) % alignment->statements;
    while (done && padding.count < missing)
      done = APPEND(padding, filler);
    done = done && APPEND(edits, (cusass_edit){index, 0, NULL, missing, true});
    added += missing;
  }
  for (size_t i = 0; i < edits.count; i++)
    edits.items[i].statements = padding.items;
  done = done && cusass_kernel_edit(block->kernel, edits.items, edits.count);
  free(edits.items);
  free(padding.items);
  return has_memory(reader, done);
}

static bool assign_control(struct reader *reader) {
  struct block *block = &reader->block;
  size_t count = block->kernel->statements.count;
  for (size_t i = 0; i < block->alignments.count; i++) {
    struct alignment *alignment = &block->alignments.items[i];
    alignment->label = cusass_kernel_new_label(block->kernel, NULL, 0);
    if (!has_memory(reader,
                    cusass_kernel_place_label(block->kernel, alignment->label, alignment->index)))
      return false;
  }
  bool checks = reader->listing->is_checked && !block->alignments.count;
  if (!cusass_assign_and_check(block->kernel, checks ? &block->listed.is_clean : NULL,
                               reader->report) ||
      (block->alignments.count && count != block->kernel->statements.count && !align_again(reader)))
    return false;
  for (size_t i = 0; i < block->alignments.count; i++)
    block->kernel->labels.items[block->alignments.items[i].label].index = CUSASS_UNPLACED;
  return true;
}

/* ---- The whole kernel ----------------------------------------------------------------------- */

static void resolve_block(struct reader *reader, struct placement *placement) {
  struct block *block = &reader->block;
  if (placement->original)
    set_origins(reader, placement);
  check_moved_hex_comments(reader, placement->original);
  /* Labels that people named stay in the kernel, even if nothing uses them. */
  for (uint32_t label = 1;
       placement->needs_labels && block->listed.has_name && label <= block->labels.count; label++) {
    struct name name = label_name(reader, label);
    if (label_at(reader, label)->is_function || (name.length && *name.text != '.'))
      kernel_label(reader, label);
  }
  for (size_t i = 0; i < block->branches.count && !reader->stopped; i++)
    resolve_branch(reader, placement, &block->branches.items[i]);
  resolve_references(reader, block->listed.address, placement->original);
}

/* Most kernels of a listing are unedited, and comparing is quicker than tying. */
static bool tie_to_original(struct reader *reader, const cusass_kernel *original) {
  cusass_kernel *kernel = reader->block.kernel;
  if (kernel->given & CUSASS_GIVEN_REFERENCES && !reader->block.listed.has_automatic &&
      kernel->statements.count == original->statements.count &&
      cusass_kernel_lay_out(kernel, NULL) && is_same_kernel(kernel, original))
    return reader->block.listed.is_unchanged = true;
  if (!cusass_kernel_tie(kernel, original, reader->report))
    return false;
  reader->block.listed.is_unchanged = is_same_kernel(kernel, original);
  return true;
}

static void raise_count(uint32_t *count, uint32_t least, cusass_listed *listed) {
  if (*count < least) {
    *count = least;
    listed->is_unchanged = false;
  }
}

static bool complete_kernel(struct reader *reader) {
  struct block *block = &reader->block;
  const cusass_listing *listing = reader->listing;
  struct placement placement = place_block(block);
  placement.needs_labels = !listing->in_pieces || block->listed.has_automatic;
  block->listed.cubin = reader->cubin.data;
  block->listed.address = placement.base + block->earlier * CUSASS_WORD_BYTES;
  if (reader->format > 1 && !reader->has_sections && !reader->is_cuobjdump)
    block->kernel->given |= CUSASS_GIVEN_REFERENCES;
  if (listing->original && !(placement.original = listing->original(
                                 reader->user, block->kernel, &block->listed, reader->report)))
    return false;
  resolve_block(reader, &placement);
  free(placement.by_origin);
  if (reader->stopped || reader->complaints.errors)
    return false;
  if (placement.original && !tie_to_original(reader, placement.original))
    return false;
  cusass_resources *resources = &block->kernel->resources;
  raise_count(&resources->registers, block->least_registers, &block->listed);
  raise_count(&resources->barriers, block->least_barriers, &block->listed);
  if (block->listed.has_automatic && !listing->is_snippet && !assign_control(reader))
    return false;
  return (placement.original && !block->listed.has_automatic) ||
         (!placement.needs_labels && !block->references.count) ||
         cusass_kernel_lay_out(block->kernel, reader->report);
}

void finish_block(struct reader *reader) {
  struct block *block = &reader->block;
  bool is_code = block->kernel->set && (block->listed.has_name || block->kernel->statements.count);
  bool is_complete = is_code && !reader->stopped && complete_kernel(reader);
  cusass_kernel *kernel = block->kernel;
  report_complaints(reader);
  block->kernel = NULL;
  if (is_complete) {
    reader->failed |= !reader->take(reader->user, kernel, &block->listed, reader->report);
  } else {
    reader->failed |= is_code;
    cusass_kernel_free(kernel);
  }
}
