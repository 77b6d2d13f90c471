/* Starts and ends the kernel that is being read, and makes room for its statements. */
#include "reader.h"

#include <stdlib.h>

/* Once code has proved to be long, its pieces are small enough to stay in the processor's cache. */
enum { LATER_PIECE_STATEMENTS = 1 << 12 };

void note_file(struct reader *reader) {
  struct block *block = &reader->block;
  const char *file = reader->cursor.file;
  uint32_t *place = names_add(&block->files, !file, name_of_string(file ? file : ""));
  if (!has_memory(reader, place))
    return;
  if (!*place) {
    const char *copy = file ? cusass_kernel_keep(block->kernel, file, strlen(file)) : NULL;
    if (!has_memory(reader, (copy || !file) && APPEND(block->kernel->files, copy)))
      return;
    *place = (uint32_t)block->kernel->files.count;
  }
  block->file = (uint16_t)(*place - 1);
}

/* Replaces the kernel by an empty one. Without memory, the old one stays. */
static void finish_kernel(struct reader *reader, const char *name) {
  struct block *block = &reader->block;
  cusass_kernel *kernel = cusass_kernel_new(name, reader->arch, reader->set);
  if (!has_memory(reader, kernel))
    return;
  if (block->kernel)
    finish_block(reader);
  block->kernel = kernel;
  kernel->line = (uint32_t)reader->cursor.line;
  block->next_offer = PIECE_STATEMENTS;
  block->branches.count = block->references.count = 0;
  block->seams.count = block->alignments.count = 0;
  names_clear(&block->files);
  note_file(reader);
}

void next_block(struct reader *reader, const char *name) {
  struct block *block = &reader->block;
  for (size_t i = 0; i < reader->depth; i++) {
    if (reader->frames[i].is_repeat) {
      (void)COMPLAIN(reader, reader->cursor.at, "a kernel cannot start or end inside a .rept");
      reader->stopped = true;
      return;
    }
  }
  if (block->kernel) {
    end_data(reader);
    settle_strays(reader, NO_ADDRESS);
  }
  finish_kernel(reader, name ? name : "");
  if (reader->stopped)
    return;
  block->listed = (cusass_listed){
      .where = {.file = reader->cursor.file, .line = reader->cursor.line, .column = 1},
      .has_name = name};
  block->earlier = block->open_labels = block->labels.count = block->addresses.count = 0;
  block->next_address = 1; /* which no comment can continue */
  block->latest_hex.index = NOWHERE;
  block->shared_arrays = block->least_registers = block->least_barriers = 0;
  block->uses_dynamic_shared = block->has_notes = false;
  names_clear(&block->label_names);
  clear_symbols(&block->symbols);
  reader->offset_attribute = 0;
}

/* Whether a later line could still change the words so far. */
static bool is_settled(const struct reader *reader) {
  const struct block *block = &reader->block;
  uint64_t start = block->addresses.items[0].address;
  if (block->listed.has_automatic || block->addresses.count > 1 || (start && start != NO_ADDRESS) ||
      reader->depth)
    return false;
  for (size_t i = 0; i < block->references.count; i++)
    if (block->references.items[i].is_symbol ||
        block->references.items[i].kind != REFERENCE_OPERAND)
      return false;
  for (size_t i = 0; i < block->branches.count; i++)
    if (!block->branches.items[i].label &&
        block->branches.items[i].number / CUSASS_WORD_BYTES > statement_count(reader))
      return false;
  return true;
}

void offer_piece(struct reader *reader) {
  struct block *block = &reader->block;
  size_t count = statement_count(reader);
  if (block->open_labels)
    return;
  /* The full test takes a pass over the branches, so it is not repeated at every line. */
  block->next_offer += block->next_offer / 8;
  if (reader->errors || !is_settled(reader))
    return;
  finish_kernel(reader, "");
  block->earlier = count;
  block->next_offer = LATER_PIECE_STATEMENTS;
}

static bool grow_statements(struct reader *reader, const char *at) {
  cusass_kernel *kernel = reader->block.kernel;
  if (kernel->statements.count >= CUSASS_MAX_STATEMENTS) {
    (void)COMPLAIN(reader, at, "a kernel has more instructions than the limit of %d",
                   CUSASS_MAX_STATEMENTS);
    reader->stopped = true;
    return false;
  }
  size_t least = reader->block.earlier ? 2 * LATER_PIECE_STATEMENTS : 256;
  return has_memory(reader, RESERVE(kernel->statements, kernel->statements.count < least
                                                            ? least
                                                            : kernel->statements.count + 1));
}

bool has_set(struct reader *reader, const char *at) {
  if (!reader->set && !reader->set_refused) {
    (void)COMPLAIN(reader, at,
                   "no instruction set is named; give -b SET, or start with `.arch SET`");
    reader->set_refused = true;
  }
  return reader->set;
}

bool make_room(struct reader *reader, const char *at) {
  struct block *block = &reader->block;
  reader->has_code = true;
  if (reader->data_target)
    end_data(reader);
  if (!block->listed.has_name && !statement_count(reader))
    block->listed.where = location_of(reader, at);
  size_t count = block->kernel->statements.count;
  return has_set(reader, at) && !reader->stopped &&
         ((count < block->kernel->statements.capacity && count < CUSASS_MAX_STATEMENTS) ||
          grow_statements(reader, at));
}

void start_address_run(struct reader *reader, uint64_t address) {
  struct block *block = &reader->block;
  size_t index = statement_count(reader);
  has_memory(reader, APPEND(block->addresses, (struct address_run){index, address}) &&
                         (!index || block->latest_hex.index != index - 1 ||
                          APPEND(block->seams, block->latest_hex)));
}

void free_block(struct block *block) {
  cusass_kernel_free(block->kernel);
  names_free(&block->label_names);
  names_free(&block->files);
  free_symbols(&block->symbols);
  free(block->labels.items);
  free(block->branches.items);
  free(block->references.items);
  free(block->addresses.items);
  free(block->seams.items);
  free(block->alignments.items);
}
