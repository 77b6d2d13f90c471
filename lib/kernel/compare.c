#include "compare.h"

#include "lib/base/buffer.h"

bool same_span(cusass_span a, cusass_span b) {
  return a.size == b.size && (!a.size || !memcmp(a.data, b.data, a.size));
}

static bool same_sizes(const uint32_t a[3], const uint32_t b[3]) {
  return a[0] == b[0] && (!a[0] || ((a[1] ? a[1] : 1) == (b[1] ? b[1] : 1) &&
                                    (a[2] ? a[2] : 1) == (b[2] ? b[2] : 1)));
}

bool same_resources(const cusass_resources *a, const cusass_resources *b) {
  return a->registers == b->registers && a->barriers == b->barriers && a->shared == b->shared &&
         a->stack == b->stack && a->max_registers == b->max_registers &&
         (a->shared || !a->dynamic_shared || b->dynamic_shared) &&
         same_sizes(a->max_threads, b->max_threads) &&
         same_sizes(a->required_threads, b->required_threads) && same_sizes(a->cluster, b->cluster);
}

static bool same_attributes(const cusass_kernel *a, const cusass_kernel *b) {
  for (size_t i = 0; i < a->attributes.count && i < b->attributes.count; i++) {
    const cusass_attribute *x = &a->attributes.items[i];
    const cusass_attribute *y = &b->attributes.items[i];
    if (x->id != y->id || x->count != y->count || x->count > COUNT_OF(x->values) ||
        memcmp(x->values, y->values, x->count * sizeof *x->values) != 0)
      return false;
  }
  return a->attributes.count == b->attributes.count;
}

bool has_functions_of(const cusass_kernel *b, const cusass_kernel *a) {
  for (size_t label = 0; label < a->labels.count; label++) {
    const cusass_label_place *place = &a->labels.items[label];
    if (place->is_function && place->name &&
        b->labels.items[cusass_kernel_find_label(b, place->name, strlen(place->name))].index !=
            place->index)
      return false;
  }
  return true;
}

static bool same_parameters(const cusass_kernel *a, const cusass_kernel *b) {
  for (size_t i = 0; i < a->parameters.count && i < b->parameters.count; i++)
    if (a->parameters.items[i].offset != b->parameters.items[i].offset ||
        a->parameters.items[i].size != b->parameters.items[i].size)
      return false;
  return a->parameters.count == b->parameters.count;
}

bool is_same_kernel(const cusass_kernel *kernel, const cusass_kernel *original) {
  return cusass_kernel_same_code(kernel, original) &&
         same_resources(&kernel->resources, &original->resources) &&
         same_parameters(kernel, original) && same_attributes(kernel, original) &&
         same_span(buffer_span(&kernel->constants), buffer_span(&original->constants)) &&
         has_functions_of(kernel, original) && has_functions_of(original, kernel);
}
