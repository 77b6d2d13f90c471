/* Making, copying and comparing kernels, and adding their labels, annotations and data. */
#include "kernel.h"

#include "lib/base/buffer.h"

#include <stdlib.h>

cusass_kernel *cusass_kernel_new(const char *name, cusass_arch arch, const cusass_set *set) {
  struct {
    cusass_kernel kernel;
    struct cusass_kernel_storage storage;
  } *both = calloc(1, sizeof *both);
  if (!both)
    return NULL;
  cusass_kernel *kernel = &both->kernel;
  *kernel = (cusass_kernel){.arch = arch, .set = set, .is_entry = true, .storage = &both->storage};
  kernel->name = cusass_kernel_keep(kernel, name, strlen(name));
  if (kernel->name && APPEND(kernel->labels, (cusass_label_place){.index = CUSASS_UNPLACED}) &&
      APPEND(kernel->labels, (cusass_label_place){.index = 0}) &&
      APPEND(kernel->annotations, (cusass_annotation){0}))
    return kernel;
  cusass_kernel_free(kernel);
  return NULL;
}

void cusass_kernel_free(cusass_kernel *kernel) {
  if (!kernel)
    return;
  for (size_t i = 0; i < kernel->storage->strings.count; i++)
    free(kernel->storage->strings.items[i]);
  free(kernel->storage->strings.items);
  names_free(&kernel->storage->labels_by_name);
  names_free(&kernel->storage->symbols);
  free(kernel->storage->labels_by_index.items);
  free(kernel->parameters.items);
  free(kernel->attributes.items);
  free(kernel->statements.items);
  free(kernel->labels.items);
  free(kernel->annotations.items);
  free(kernel->pointers.items);
  free(kernel->files.items);
  cusass_buffer_free(&kernel->constants);
  free(kernel);
}

const char *cusass_kernel_keep(cusass_kernel *kernel, const char *text, size_t length) {
  char *copy = malloc(length + 1);
  if (!copy || !APPEND(kernel->storage->strings, copy)) {
    free(copy);
    return NULL;
  }
  *put_bytes(copy, text, length) = '\0';
  kernel->storage->string_bytes += length;
  return copy;
}

/* Replaces a string, unless it is NULL, by the kernel's own copy. */
static bool keep_in_place(cusass_kernel *kernel, const char **text) {
  return !*text || (*text = cusass_kernel_keep(kernel, *text, strlen(*text)));
}

static bool keep_symbol(cusass_kernel *kernel, const char **symbol) {
  struct cusass_kernel_storage *storage = kernel->storage;
  if (!*symbol)
    return true;
  uint32_t known = names_find(&storage->symbols, 0, name_of_string(*symbol));
  if (known) {
    *symbol = storage->strings.items[known - 1];
    return true;
  }
  uint32_t *value =
      keep_in_place(kernel, symbol) ? names_add_lasting(&storage->symbols, *symbol) : NULL;
  if (value)
    *value = (uint32_t)storage->strings.count;
  return value != NULL;
}

static bool index_label_name(cusass_kernel *kernel, cusass_label label) {
  const char *name = kernel->labels.items[label].name;
  uint32_t *value = name ? names_add_lasting(&kernel->storage->labels_by_name, name) : NULL;
  if (value && !*value)
    *value = label;
  return value || !name;
}

#define COPY_KERNEL_ARRAY(to, from)                                                                \
  (!(from).count || (RESERVE(to, (from).count) && ((to).count = (from).count) &&                   \
                     memcpy((to).items, (from).items, (from).count * sizeof *(from).items)))

cusass_kernel *cusass_kernel_copy(const cusass_kernel *kernel) {
  cusass_kernel *copy = cusass_kernel_new(kernel->name, kernel->arch, kernel->set);
  if (!copy)
    return NULL;
  copy->is_entry = kernel->is_entry;
  copy->given = kernel->given;
  copy->resources = kernel->resources;
  copy->line = kernel->line;
  if (kernel->constants.size)
    buffer_add(&copy->constants, kernel->constants.data, kernel->constants.size);
  bool done = !copy->constants.failed && COPY_KERNEL_ARRAY(copy->parameters, kernel->parameters) &&
              COPY_KERNEL_ARRAY(copy->attributes, kernel->attributes) &&
              COPY_KERNEL_ARRAY(copy->statements, kernel->statements) &&
              COPY_KERNEL_ARRAY(copy->labels, kernel->labels) &&
              COPY_KERNEL_ARRAY(copy->annotations, kernel->annotations) &&
              COPY_KERNEL_ARRAY(copy->pointers, kernel->pointers) &&
              COPY_KERNEL_ARRAY(copy->files, kernel->files);
  for (size_t i = 0; done && i < copy->parameters.count; i++)
    done = keep_in_place(copy, &copy->parameters.items[i].name);
  for (cusass_label i = 0; done && i < copy->labels.count; i++)
    done = keep_in_place(copy, &copy->labels.items[i].name) && index_label_name(copy, i);
  for (size_t i = 0; done && i < copy->annotations.count; i++)
    done = keep_symbol(copy, &copy->annotations.items[i].symbol);
  for (size_t i = 0; done && i < copy->files.count; i++)
    done = keep_in_place(copy, &copy->files.items[i]);
  if (done)
    return copy;
  cusass_kernel_free(copy);
  return NULL;
}

/* ---- Parameters and constants --------------------------------------------------------------- */

bool cusass_kernel_add_parameter(cusass_kernel *kernel, const char *name, uint32_t size,
                                 uint32_t alignment) {
  uint64_t offset = 0;
  if (kernel->parameters.count) {
    const cusass_parameter *last = &kernel->parameters.items[kernel->parameters.count - 1];
    offset = (uint64_t)last->offset + last->size;
  }
  uint32_t capped = size | 8;
  offset = round_up_to(offset, alignment ? alignment : capped & (0 - capped));
  kernel->given |= CUSASS_GIVEN_PARAMETERS;
  return offset + size <= UINT32_MAX && keep_in_place(kernel, &name) &&
         APPEND(kernel->parameters, (cusass_parameter){name, (uint32_t)offset, size});
}

bool cusass_kernel_add_constant(cusass_kernel *kernel, const void *bytes, size_t size,
                                uint32_t alignment, uint32_t *offset) {
  uint64_t start = round_up_to(kernel->constants.size, alignment);
  if (start > CUSASS_BANK_BYTES || size > CUSASS_BANK_BYTES - start)
    return false;
  buffer_resize(&kernel->constants, (size_t)start + size);
  if (kernel->constants.failed)
    return false;
  if (bytes)
    memcpy(kernel->constants.data + start, bytes, size);
  if (offset)
    *offset = (uint32_t)start;
  kernel->given |= CUSASS_GIVEN_CONSTANTS;
  return true;
}

bool cusass_kernel_add_pointer(cusass_kernel *kernel, cusass_label label, uint32_t size,
                               uint32_t *offset) {
  cusass_pointer pointer = {0, size, label};
  if ((size != 4 && size != 8) ||
      !cusass_kernel_add_constant(kernel, NULL, size, size, &pointer.offset))
    return false;
  if (offset)
    *offset = pointer.offset;
  return APPEND(kernel->pointers, pointer);
}

/* ---- Labels --------------------------------------------------------------------------------- */

cusass_label cusass_kernel_new_label(cusass_kernel *kernel, const char *name, size_t length) {
  cusass_label_place place = {.index = CUSASS_UNPLACED};
  cusass_label label = (cusass_label)kernel->labels.count;
  if (label == UINT32_MAX || (name && !(place.name = cusass_kernel_keep(kernel, name, length))))
    return 0;
  return APPEND(kernel->labels, place) && index_label_name(kernel, label) ? label : 0;
}

cusass_label cusass_kernel_find_label(const cusass_kernel *kernel, const char *name,
                                      size_t length) {
  return names_find(&kernel->storage->labels_by_name, 0, (struct name){name, length});
}

static bool is_plain_label_at(const cusass_kernel *kernel, cusass_label label, size_t index) {
  return label && kernel->labels.items[label].index == index && !kernel->labels.items[label].anchor;
}

/* Of several labels at one place, a function's is the one to remember. */
static void index_label_place(cusass_kernel *kernel, cusass_label label) {
  const cusass_label_place *place = &kernel->labels.items[label];
  if (place->anchor || place->index >= kernel->storage->labels_by_index.count)
    return;
  cusass_label *known = &kernel->storage->labels_by_index.items[place->index];
  if (place->is_function || !is_plain_label_at(kernel, *known, place->index))
    *known = label;
}

bool cusass_kernel_place_label(cusass_kernel *kernel, cusass_label label, size_t index) {
  if (label <= CUSASS_START || label >= kernel->labels.count || index > kernel->statements.count)
    return false;
  kernel->labels.items[label].index = (uint32_t)index;
  index_label_place(kernel, label);
  return true;
}

cusass_label add_anchored_label(cusass_kernel *kernel, size_t index, cusass_anchor anchor) {
  cusass_label label = cusass_kernel_new_label(kernel, NULL, 0);
  kernel->labels.items[label].anchor = (uint8_t)(label ? anchor : CUSASS_ANCHOR_NONE);
  return cusass_kernel_place_label(kernel, label, index) ? label : 0;
}

cusass_label cusass_kernel_label_at(cusass_kernel *kernel, size_t index) {
  struct cusass_kernel_storage *storage = kernel->storage;
  if (index > kernel->statements.count)
    return 0;
  if (index >= storage->labels_by_index.count) {
    if (!RESERVE(storage->labels_by_index, kernel->statements.count + 1))
      return 0;
    storage->labels_by_index.count = storage->labels_by_index.capacity;
    memset(storage->labels_by_index.items, 0,
           storage->labels_by_index.count * sizeof(cusass_label));
    for (cusass_label label = CUSASS_START + 1; label < kernel->labels.count; label++)
      index_label_place(kernel, label);
  }
  cusass_label known = storage->labels_by_index.items[index];
  return is_plain_label_at(kernel, known, index)
             ? known
             : add_anchored_label(kernel, index, CUSASS_ANCHOR_NONE);
}

/* ---- Annotations ---------------------------------------------------------------------------- */

bool cusass_kernel_annotate(cusass_kernel *kernel, size_t index, cusass_annotation annotation) {
  struct cusass_kernel_storage *storage = kernel->storage;
  uint32_t added = (uint32_t)kernel->annotations.count;
  annotation.next = 0;
  if (index >= kernel->statements.count || added == UINT32_MAX ||
      !keep_symbol(kernel, &annotation.symbol) || !APPEND(kernel->annotations, annotation))
    return false;
  uint32_t *first = &kernel->statements.items[index].annotations;
  uint32_t *link = first;
  if (*first && *first == storage->first_annotation)
    link = &kernel->annotations.items[storage->last_annotation].next;
  while (*link)
    link = &kernel->annotations.items[*link].next;
  *link = added;
  storage->first_annotation = *first;
  storage->last_annotation = added;
  return true;
}

const cusass_annotation *find_annotation(const cusass_kernel *kernel, size_t index,
                                         cusass_annotation_kind kind) {
  CUSASS_EACH_ANNOTATION(annotation, kernel, &kernel->statements.items[index]) {
    if (annotation->kind == kind)
      return annotation;
  }
  return NULL;
}

/* ---- Questions ------------------------------------------------------------------------------ */

cusass_location cusass_kernel_location(const cusass_kernel *kernel, size_t index) {
  cusass_location where = {.line = kernel->line, .kernel = kernel->name};
  size_t file = 0;
  if (index < kernel->statements.count) {
    const cusass_statement *statement = &kernel->statements.items[index];
    where = (cusass_location){NULL, statement->line,       statement->column, kernel->name,
                              true, offset_of_index(index)};
    file = statement->file;
  }
  where.file = file < kernel->files.count ? kernel->files.items[file] : NULL;
  return where;
}

const char *mnemonic_at(const cusass_kernel *kernel, size_t index) {
  const cusass_form *form = cusass_classify(kernel->set, kernel->statements.items[index].word);
  return form ? cusass_form_mnemonic(form) : "word";
}

cusass_flow flow_at(const cusass_kernel *kernel, size_t index) {
  cusass_word word = kernel->statements.items[index].word;
  const cusass_form *form = cusass_classify(kernel->set, word);
  return form ? cusass_get_flow(form, word) : (cusass_flow){.kind = CUSASS_FLOW_UNKNOWN};
}

bool falls_through(const cusass_kernel *kernel, size_t index) {
  cusass_flow flow = flow_at(kernel, index);
  return flow.is_conditional || (flow.kind != CUSASS_FLOW_BRANCH &&
                                 flow.kind != CUSASS_FLOW_RETURN && flow.kind != CUSASS_FLOW_EXIT);
}

bool have_same_mnemonic(const cusass_set *set, cusass_word a, cusass_word b) {
  const cusass_form *first = cusass_classify(set, a);
  const cusass_form *second = cusass_classify(set, b);
  return first && second && !strcmp(cusass_form_mnemonic(first), cusass_form_mnemonic(second));
}

bool have_same_numbers(const cusass_set *set, cusass_word a, cusass_word b) {
  const cusass_form *form = cusass_classify(set, a);
  cusass_instruction x;
  cusass_instruction y;
  if (!form || cusass_decode(set, a, &x) || cusass_decode(set, b, &y) || x.form != y.form)
    return words_are_equal(operation_bits(a), operation_bits(b));
  for (unsigned i = 0; i < cusass_form_operand_count(form); i++) {
    int64_t value = 0;
    if ((cusass_get_value(form, a, i, &value) && x.operands[i].value != y.operands[i].value) ||
        (x.operands[i].kind == CUSASS_CONSTANT && x.operands[i].outer != y.operands[i].outer))
      return false;
  }
  return true;
}

/* The first annotation of a kind, from `index` on along its chain. */
static const cusass_annotation *next_of_kind(const cusass_kernel *kernel, uint32_t index,
                                             unsigned kind) {
  while (index && kernel->annotations.items[index].kind != kind)
    index = kernel->annotations.items[index].next;
  return cusass_annotation_at(kernel, index);
}

/* The order counts only within a kind. Offsets are left out, since the words show them. */
static bool same_annotations(const cusass_kernel *a, const cusass_kernel *b, size_t index) {
  for (unsigned kind = CUSASS_ANNOTATION_RELOCATION; kind <= CUSASS_ANNOTATION_ATTRIBUTE; kind++) {
    const cusass_annotation *x = next_of_kind(a, a->statements.items[index].annotations, kind);
    const cusass_annotation *y = next_of_kind(b, b->statements.items[index].annotations, kind);
    for (; x && y; x = next_of_kind(a, x->next, kind), y = next_of_kind(b, y->next, kind)) {
      if (x->type != y->type || x->operand != y->operand || x->part != y->part ||
          (uint64_t)x->addend + offset_of_label(a, x->label) !=
              (uint64_t)y->addend + offset_of_label(b, y->label) ||
          memcmp(x->cells, y->cells, sizeof x->cells) != 0 ||
          strcmp(x->symbol ? x->symbol : "", y->symbol ? y->symbol : "") != 0)
        return false;
    }
    if (x || y)
      return false;
  }
  return true;
}

bool cusass_kernel_same_code(const cusass_kernel *a, const cusass_kernel *b) {
  if (a->statements.count != b->statements.count)
    return false;
  for (size_t i = 0; i < a->statements.count; i++) {
    const cusass_statement *x = &a->statements.items[i];
    const cusass_statement *y = &b->statements.items[i];
    if (!words_are_equal(x->word, y->word) || x->flags != y->flags ||
        ((x->annotations || y->annotations) && !same_annotations(a, b, i)))
      return false;
  }
  return true;
}
