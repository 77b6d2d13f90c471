/* Prints the directives above a kernel's code. */
#include "lib/base/names.h"
#include "lib/base/span.h"
#include "printer.h"

#include <inttypes.h>

enum { WORDS_PER_LINE = 8 };

static bool has_style(const cusass_print_options *options, cusass_style style) {
  return (options ? options->style : CUSASS_STYLE_LOSSLESS) == style;
}

void cusass_print_file_heading(const cusass_print_options *options, cusass_buffer *out) {
  if (has_style(options, CUSASS_STYLE_LOSSLESS))
    buffer_print(out, ".cusass %d\n", LISTING_FORMAT);
}

void cusass_print_cubin_heading(const cusass_print_options *options, const char *name,
                                const char *arch, cusass_buffer *out) {
  if (has_style(options, CUSASS_STYLE_JSON))
    return;
  if (name) {
    print_text(out, "\n.cubin ");
    print_text(out, name);
    print_text(out, "\n");
  }
  buffer_print(out, ".arch %s\n", arch);
}

void print_demangled(const cusass_printer *printer, const char *name, cusass_buffer *out) {
  cusass_buffer text = {0};
  if (printer->options.demangle)
    printer->options.demangle(printer->options.user, name, &text);
  print_comment(&text, out);
  out->failed |= text.failed;
  cusass_buffer_free(&text);
}

/* ---- Data ----------------------------------------------------------------------------------- */

static size_t count_zeros(cusass_span bytes, size_t from) {
  size_t end = from;
  while (end < bytes.size && !bytes.data[end])
    end++;
  return end - from;
}

static void print_bytes(cusass_span bytes, cusass_buffer *out) {
  enum { LINE_OF_WORDS = 4 * WORDS_PER_LINE };
  for (size_t done = 0; done < bytes.size;) {
    size_t zeros = count_zeros(bytes, done) / 4 * 4;
    if (zeros >= LINE_OF_WORDS) {
      buffer_print(out, ".zero %zu\n", zeros);
      done += zeros;
      continue;
    }
    unsigned size = bytes.size - done < 4 ? 1 : 4;
    char *at = buffer_room(out, 8 + WORDS_PER_LINE * sizeof ", 0x12345678");
    if (!at)
      return;
    at = size == 1 ? PUT(at, ".byte") : PUT(at, ".word");
    for (unsigned i = 0; i < WORDS_PER_LINE && bytes.size - done >= size; i++, done += size)
      at = put_hex(i ? PUT(at, ", 0x") : PUT(at, " 0x"), span_number(bytes, done, size), 2 * size);
    buffer_keep(out, PUT(at, "\n"));
  }
}

void cusass_print_constants(const cusass_print_options *options, const cusass_constant *constants,
                            size_t count, cusass_buffer *out) {
  for (size_t i = 0; i < count && has_style(options, CUSASS_STYLE_LOSSLESS); i++) {
    print_text(out, i ? ".constant " : "\n.constant ");
    print_symbol(constants[i].name, out);
    buffer_print(out, ", at 0x%" PRIx32 "\n", constants[i].offset);
    print_bytes(constants[i].bytes, out);
  }
}

static void print_kernel_constants(const cusass_printer *printer, cusass_buffer *out) {
  const cusass_kernel *kernel = printer->kernel;
  cusass_span bytes = buffer_span(&kernel->constants);
  const cusass_pointer *pointers = kernel->pointers.items;
  size_t done = 0;
  print_text(out, bytes.size ? ".kernel_constant\n" : "");
  for (size_t i = 0; i < kernel->pointers.count;) {
    print_bytes(span_part(bytes, done, pointers[i].offset - done), out);
    uint32_t size = pointers[i].size;
    print_text(out, size == 4 ? ".word " : ".quad ");
    done = pointers[i].offset;
    for (size_t first = i; i < kernel->pointers.count && i - first < WORDS_PER_LINE &&
                           pointers[i].offset == done && pointers[i].size == size;
         i++, done += size) {
      print_text(out, i > first ? ", `(" : "`(");
      print_label(printer, pointers[i].label, out);
      print_text(out, ")");
    }
    print_text(out, "\n");
  }
  print_bytes(span_part(bytes, done, bytes.size - done), out);
}

/* ---- Parameters and resources --------------------------------------------------------------- */

static void print_parameters(const cusass_kernel *kernel, cusass_buffer *out) {
  uint32_t end = 0;
  for (size_t i = 0; i < kernel->parameters.count; i++) {
    const cusass_parameter *parameter = &kernel->parameters.items[i];
    uint32_t alignment = natural_alignment(parameter->size);
    print_text(out, ".param ");
    if (parameter->name)
      print_symbol(parameter->name, out);
    else
      buffer_print(out, "param%zu", i);
    buffer_print(out, ", %" PRIu32, parameter->size);
    if (parameter->offset != (end + alignment - 1) / alignment * alignment)
      buffer_print(out, ", at 0x%" PRIx32, parameter->offset);
    buffer_print(out, " // c[0x0][0x%" PRIx32 "]\n",
                 cusass_parameter_base(kernel->arch) + parameter->offset);
    end = parameter->offset + parameter->size;
  }
}

static void print_resource(const char *directive, uint32_t value, cusass_buffer *out) {
  if (value)
    buffer_print(out, "%s %" PRIu32 "\n", directive, value);
}

static void print_extent(const char *directive, const uint32_t size[3], cusass_buffer *out) {
  if (size[0] || size[1] || size[2])
    buffer_print(out, "%s %" PRIu32 ", %" PRIu32 ", %" PRIu32 "\n", directive, size[0], size[1],
                 size[2]);
}

static void print_resources(const cusass_resources *resources, cusass_buffer *out) {
  print_resource(".registers", resources->registers, out);
  print_resource(".barriers", resources->barriers, out);
  print_resource(".shared", resources->shared, out);
  print_text(out, resources->dynamic_shared ? ".dynamic_shared\n" : "");
  print_resource(".stack", resources->stack, out);
  print_resource(".max_registers", resources->max_registers, out);
  print_extent(".max_threads", resources->max_threads, out);
  print_extent(".required_threads", resources->required_threads, out);
  print_extent(".cluster", resources->cluster, out);
}

static void print_attributes(const cusass_kernel *kernel, cusass_buffer *out) {
  for (size_t i = 0; i < kernel->attributes.count; i++) {
    const cusass_attribute *attribute = &kernel->attributes.items[i];
    print_text(out, ".attribute ");
    print_attribute_name(attribute->id, out);
    for (unsigned k = 0; k < attribute->count && k < COUNT_OF(attribute->values); k++)
      buffer_print(out, ", 0x%" PRIx32, attribute->values[k]);
    print_text(out, "\n");
  }
}

/* Declares each symbol that an operand names, so that a misspelt one is an error. */
static void print_externs(const cusass_kernel *kernel, cusass_buffer *out) {
  struct names printed = {0};
  for (size_t i = 0; kernel->annotations.count > 1 && i < kernel->statements.count; i++) {
    CUSASS_EACH_ANNOTATION(each, kernel, &kernel->statements.items[i]) {
      if (each->kind != CUSASS_ANNOTATION_RELOCATION || each->type)
        continue;
      const char *symbol = each->symbol ? each->symbol : "";
      uint32_t *uses = names_add(&printed, 0, name_of_string(symbol));
      out->failed |= !uses;
      if (uses && !(*uses)++) {
        print_text(out, ".extern ");
        print_symbol(symbol, out);
        print_text(out, "\n");
      }
    }
  }
  names_free(&printed);
}

void print_heading(const cusass_printer *printer, cusass_buffer *out) {
  const cusass_kernel *kernel = printer->kernel;
  if (kernel && !*kernel->name)
    return;
  print_text(out, "\n.kernel ");
  buffer_name(out, printer->name);
  print_text(out, "\n");
  print_demangled(printer, printer->name, out);
  if (!kernel || printer->options.style != CUSASS_STYLE_LOSSLESS)
    return;
  print_text(out, kernel->is_entry ? "" : ".device\n");
  print_parameters(kernel, out);
  print_resources(&kernel->resources, out);
  print_attributes(kernel, out);
  print_externs(kernel, out);
  print_kernel_constants(printer, out);
}
