/* Inserting, deleting and replacing statements. */
#include "kernel.h"

#include <stdlib.h>
#include <string.h>

/* Where the labels that stood before one old statement go, by their cusass_anchor. */
struct label_move {
  uint32_t by_anchor[CUSASS_ANCHOR_NEXT + 1];
};

/* The new count of statements, or SIZE_MAX if the edits are out of order or too large. */
static size_t count_after_edits(const cusass_kernel *kernel, const cusass_edit *edits,
                                size_t count) {
  size_t old_count = kernel->statements.count;
  size_t new_count = old_count;
  size_t done = 0;
  for (const cusass_edit *edit = edits; edit < edits + count; edit++) {
    if (edit->index < done || edit->index > old_count || edit->removed > old_count - edit->index ||
        edit->count > CUSASS_MAX_STATEMENTS)
      return SIZE_MAX;
    done = edit->index + edit->removed;
    new_count += edit->count - edit->removed;
  }
  return new_count <= CUSASS_MAX_STATEMENTS ? new_count : SIZE_MAX;
}

/* Gives a copy of a statement a chain of annotations of its own. */
static bool unshare_annotations(cusass_kernel *kernel, cusass_statement *statement) {
  uint32_t next = statement->annotations;
  if (next >= kernel->annotations.count)
    return false;
  statement->annotations = next ? (uint32_t)kernel->annotations.count : 0;
  while (next) {
    cusass_annotation copy = kernel->annotations.items[next];
    next = copy.next;
    copy.next = next ? (uint32_t)kernel->annotations.count + 1 : 0;
    if (!APPEND(kernel->annotations, copy))
      return false;
  }
  return true;
}

static bool merge_edits(cusass_kernel *kernel, const cusass_edit *edit, const cusass_edit *end,
                        cusass_statement *out, struct label_move *moves) {
  uint32_t at = 0;
  size_t removed_until = 0;
  for (size_t index = 0; index <= kernel->statements.count; index++) {
    struct label_move *move = &moves[index];
    move->by_anchor[CUSASS_ANCHOR_NONE] = move->by_anchor[CUSASS_ANCHOR_PREVIOUS] = at;
    for (; edit < end && edit->index == index; edit++) {
      for (size_t i = 0; i < edit->count; i++) {
        out[at] = edit->statements[i];
        if (!unshare_annotations(kernel, &out[at++]))
          return false;
      }
      if (edit->before_labels)
        move->by_anchor[CUSASS_ANCHOR_NONE] = at;
      removed_until = index + edit->removed;
    }
    move->by_anchor[CUSASS_ANCHOR_NEXT] = at;
    if (index >= removed_until && index < kernel->statements.count)
      out[at++] = kernel->statements.items[index];
  }
  return true;
}

bool cusass_kernel_edit(cusass_kernel *kernel, const cusass_edit *edits, size_t count) {
  size_t new_count = count ? count_after_edits(kernel, edits, count) : 0;
  if (!count || new_count == SIZE_MAX)
    return !count;
  size_t old_count = kernel->statements.count;
  cusass_statement *statements = malloc((new_count + 1) * sizeof *statements);
  struct label_move *moves = malloc((old_count + 1) * sizeof *moves);
  if (!statements || !moves || !merge_edits(kernel, edits, edits + count, statements, moves)) {
    free(statements);
    free(moves);
    return false;
  }
  for (size_t label = CUSASS_START + 1; label < kernel->labels.count; label++) {
    cusass_label_place *place = &kernel->labels.items[label];
    if (place->index <= old_count && place->anchor <= CUSASS_ANCHOR_NEXT)
      place->index = moves[place->index].by_anchor[place->anchor];
  }
  free(moves);
  free(kernel->statements.items);
  kernel->statements.items = statements;
  kernel->statements.count = new_count;
  kernel->statements.capacity = new_count + 1;
  kernel->storage->labels_by_index.count = 0;
  return true;
}

bool cusass_kernel_append(cusass_kernel *kernel, cusass_statement statement) {
  return kernel->statements.count < CUSASS_MAX_STATEMENTS &&
         unshare_annotations(kernel, &statement) && APPEND(kernel->statements, statement);
}

bool cusass_kernel_insert(cusass_kernel *kernel, size_t index, const cusass_statement *statements,
                          size_t count) {
  return cusass_kernel_edit(kernel, &(cusass_edit){index, 0, statements, count, false}, 1);
}

bool cusass_kernel_delete(cusass_kernel *kernel, size_t index, size_t count) {
  return cusass_kernel_edit(kernel, &(cusass_edit){index, count, NULL, 0, false}, 1);
}

bool cusass_kernel_replace(cusass_kernel *kernel, size_t index, cusass_word word) {
  if (index >= kernel->statements.count)
    return false;
  cusass_statement *statement = &kernel->statements.items[index];
  if (!have_same_mnemonic(kernel->set, statement->word, word))
    statement->target = statement->annotations = 0;
  statement->word = word;
  return true;
}
