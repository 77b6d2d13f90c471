/* Assembles one kernel's statements, with its labels. */
#include "advice.h"
#include "listing.h"
#include "memo.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

enum {
  MAX_SHOWN_LABEL = 80,
  MAX_ADVISED = 100,
  FETCHED_AHEAD = 2 * LABELS_EXPECTED,
  CACHED_LABELS = 4096
};

void block_complain(struct block *block, size_t line, size_t column, const char *format, ...) {
  APPEND(block->complaints, (struct complaint){line, column, block->complaint_text.size});
  va_list values;
  va_start(values, format);
  buffer_vprint(&block->complaint_text, format, values);
  va_end(values);
  buffer_add(&block->complaint_text, "", 1);
}

static int compare_complaints(const void *left, const void *right) {
  const struct complaint *a = left;
  const struct complaint *b = right;
  if (a->line != b->line)
    return a->line < b->line ? -1 : 1;
  return a->text < b->text ? -1 : a->text > b->text;
}

static void report_complaints(struct block *block) {
  qsort(block->complaints.items, block->complaints.count, sizeof(struct complaint),
        compare_complaints);
  for (size_t i = 0; i < block->complaints.count; i++) {
    struct complaint complaint = block->complaints.items[i];
    report_error((struct place){block->place.file, complaint.line, complaint.column}, "%s",
                 block->complaint_text.data + complaint.text);
  }
}

static void complain_of_repeat(void *state, const struct label *first, const struct label *again) {
  struct block *block = state;
  block_complain(block, again->line, again->column, "label '%.*s' is already on line %zu",
                 (int)(again->length < MAX_SHOWN_LABEL ? again->length : MAX_SHOWN_LABEL),
                 block->labels.names.data + again->name, first->line);
}

bool block_find_label(const struct block *block, const char *name, size_t length,
                      uint64_t *address) {
  const struct label *label = labels_find(&block->labels, name, length);
  if (label)
    *address = block->base + label->index * CUSASS_WORD_BYTES;
  return label;
}

struct assembler {
  struct block *block;
  const struct listing *listing;
  struct plain_text plain;
  struct buffer message;
  bool shifted; /* some line does not stand at the address in its comment */
};

static bool find_label(void *user, const char *name, size_t length, uint64_t *address) {
  struct assembler *assembler = user;
  assembler->plain.used_label = true;
  return block_find_label(assembler->block, name, length, address);
}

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
static void place_block(struct assembler *assembler) {
  struct block *block = assembler->block;
  const struct address_run *runs = block->addresses.items;
  uint64_t lowest = NO_ADDRESS;
  for (size_t i = 0; !block->named && i < block->addresses.count; i++)
    lowest = runs[i].address < lowest ? runs[i].address : lowest;
  block->base = lowest == NO_ADDRESS ? 0 : lowest;
  for (size_t i = 0; i < block->addresses.count; i++)
    assembler->shifted |= runs[i].address != NO_ADDRESS &&
                          runs[i].address != block->base + runs[i].index * CUSASS_WORD_BYTES;
}

/* Once lines have shifted, a number may mean the old place or the new one. */
static void check_numeric_target(struct assembler *assembler, const struct statement *statement,
                                 uint64_t address, cusass_word word) {
  struct block *block = assembler->block;
  cusass_instruction instruction;
  uint64_t target = 0;
  if (assembler->plain.used_label || cusass_decode(block->set, word, &instruction) ||
      !cusass_branch_target(&instruction, address, &target) || !target)
    return;
  uint64_t index = (target - block->base) / CUSASS_WORD_BYTES;
  bool settled = index < block->count ? listed_address(block, index) == target
                                      : statement->listed_address == address;
  if (!settled)
    block_complain(block, statement->line, statement->column,
                   "lines have moved, so the target 0x%" PRIx64
                   " may no longer be the one meant; use a label, or correct the address comments",
                   target);
}

static cusass_word assemble_statement(struct assembler *assembler,
                                      const struct statement *statement) {
  struct block *block = assembler->block;
  struct plain_text *plain = &assembler->plain;
  struct attempt attempt = {
      .set = block->set, .text = statement->text, .length = statement->length};
  cusass_word word = {0, 0};
  size_t offset = 0;
  if (!statement->length)
    return statement->origin;
  cusass_context context = {
      block->base + statement->index * CUSASS_WORD_BYTES, assembler->listing->control,
      statement->halves == 2 ? &statement->origin : NULL, find_label, assembler, false};
  /* The library reads a branch to a label as it stands. */
  if (!statement->halves && statement->text[statement->length - 1] == ')' &&
      !cusass_assemble(block->set, attempt.text, attempt.length, &context, &word, NULL))
    return word;
  plain->used_label = false;
  const char *fault = statement->ornate ? make_plain(block, statement, plain, &offset) : NULL;
  if (statement->halves == 1 && *statement->text != '[')
    fault = "the second hex comment, which holds the control bits, is missing";
  if (fault) {
    block_complain(block, statement->line, statement->column + offset, "%s", fault);
    return word;
  }
  if (statement->ornate) {
    attempt.text = buffer_string(&plain->text);
    attempt.length = plain->text.size;
  }
  attempt.status = cusass_assemble(block->set, attempt.text, attempt.length, &context, &word,
                                   &attempt.diagnostic);
  if (attempt.status) {
    offset =
        attempt.diagnostic.offset < attempt.length ? attempt.diagnostic.offset : attempt.length;
    assembler->message.size = 0;
    attempt.brief = ++block->failures > MAX_ADVISED;
    advise(&attempt, &assembler->message);
    block_complain(block, statement->line,
                   statement->column + (statement->ornate ? source_offset(plain, offset) : offset),
                   "%s", buffer_string(&assembler->message));
  } else if (assembler->shifted) {
    check_numeric_target(assembler, statement, context.address, word);
  }
  return word;
}

/* In a long block, the statements' text and their labels have left the cache. */
static void fetch_ahead(struct block *block, const struct statement *current) {
  __builtin_prefetch(current[FETCHED_AHEAD].text);
  __builtin_prefetch(current[FETCHED_AHEAD].text + current[FETCHED_AHEAD].length);
  const struct statement *soon = &current[LABELS_EXPECTED];
  const char *end = soon->text + soon->length;
  end -= soon->length && end[-1] == ')';
  const char *name = end;
  while (name > soon->text && is_name_character(name[-1]))
    name--;
  labels_expect(&block->labels, name, (size_t)(end - name));
}

static void assemble_block(struct block *block, const struct listing *listing) {
  struct assembler assembler = {.block = block, .listing = listing};
  labels_index(&block->labels, complain_of_repeat, block);
  place_block(&assembler);
  buffer_room(&block->code, 0);
  for (size_t i = 0; i < block->statements.count; i++) {
    const struct statement *statement = &block->statements.items[i];
    if (block->labels.list.count > CACHED_LABELS && i + FETCHED_AHEAD < block->statements.count)
      fetch_ahead(block, statement);
    if (!statement->assembled)
      cusass_store(block->code.data + statement->index * CUSASS_WORD_BYTES,
                   assemble_statement(&assembler, statement));
  }
  free(assembler.plain.text.data);
  free(assembler.plain.anchors.items);
  free(assembler.message.data);
}

/* Most lines need no label, and so need not be kept: fresh memory costs more than assembling. */
static void settle_latest(struct block *block, const struct listing *listing) {
  struct statement *statement = &block->latest;
  if (!block->count || !block->set)
    return;
  if (!statement->index)
    block->memo = memo_for(block->memo, block->set);
  if (!statement->index || run_address(block->addresses.items[block->addresses.count - 1],
                                       statement->index) != statement->listed_address)
    APPEND(block->addresses, (struct address_run){statement->index, statement->listed_address});
  cusass_context context = {.control = listing->control,
                            .origin = statement->halves ? &statement->origin : NULL};
  cusass_word word = {0, 0};
  statement->assembled =
      !statement->ornate && statement->halves != 1 &&
      memo_assemble(block->memo, statement->text, statement->length, &context, &word);
  cusass_store(buffer_room(&block->code, CUSASS_WORD_BYTES), word);
  block->code.size += CUSASS_WORD_BYTES;
  if (!statement->assembled || listing->keeps_statements)
    APPEND(block->statements, *statement);
}

void block_advance(struct block *block, const struct listing *listing) {
  settle_latest(block, listing);
  block->latest = (struct statement){.index = block->count++};
}

bool block_finish(struct block *block, const struct listing *listing) {
  bool done = true;
  settle_latest(block, listing);
  if (block->set && (block->named || block->count)) {
    assemble_block(block, listing);
    done = !block->complaints.count && listing->take(listing->state, block);
  }
  if (block->complaints.count) {
    report_complaints(block);
    done = false;
  }
  block->named = false;
  block->name.size = block->code.size = block->complaint_text.size = 0;
  block->count = block->addresses.count = 0;
  block->statements.count = block->expressions.count = block->complaints.count = 0;
  labels_clear(&block->labels);
  return done;
}

void block_free(struct block *block) {
  free(block->name.data);
  free(block->statements.items);
  free(block->addresses.items);
  free(block->memo);
  free(block->expressions.items);
  labels_free(&block->labels);
  free(block->code.data);
  free(block->complaints.items);
  free(block->complaint_text.data);
}
