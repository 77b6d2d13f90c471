/* Names, live registers and flow graphs as text. */
#include "cusass_container.h"
#include "cusass_views.h"
#include "lib/base/buffer.h"
#include "lib/base/report.h"
#include "views.h"

#include <inttypes.h>
#include <stdlib.h>

bool cusass_print_name(const char *name, cusass_buffer *out) {
  cusass_buffer demangled = {0};
  bool is_mangled = cusass_demangle(name, &demangled);
  if (is_mangled)
    buffer_add_printable(out, demangled.data, demangled.size);
  else
    buffer_name(out, name);
  cusass_buffer_free(&demangled);
  return is_mangled;
}

cusass_span instruction_lines(const cusass_printer *printer, size_t first, size_t end,
                              bool with_labels, cusass_buffer *memory) {
  buffer_resize(memory, 0);
  cusass_print_range(printer, first, end, memory);
  char *kept = memory->data;
  for (char *line = memory->data; line && *line;) {
    const char *newline = strchr(line, '\n');
    size_t length = newline ? (size_t)(newline - line) : strlen(line);
    bool wanted = line[0] == '/' || (with_labels && length && line[length - 1] == ':');
    length += line[length] == '\n';
    if (wanted && kept != line)
      memmove(kept, line, length); /* NOLINT: the NUL is added at the end */
    kept += wanted ? length : 0;
    line += length;
  }
  buffer_resize(memory, kept ? (size_t)(kept - memory->data) : 0);
  return buffer_span(memory);
}

/* ---- Live registers ------------------------------------------------------------------------- */

enum { REGISTER_WORDS = 4, REGISTER_BITS = 64 * REGISTER_WORDS };

static char *put_small_number(char *at, unsigned number) {
  if (number >= 100)
    *at++ = (char)('0' + number / 100);
  if (number >= 10)
    *at++ = (char)('0' + number / 10 % 10);
  *at++ = (char)('0' + number % 10);
  return at;
}

/* The first bit from `from` on that differs from those of `other`; REGISTER_BITS if none does. */
static unsigned next_bit(const uint64_t *bits, unsigned from, uint64_t other) {
  for (; from < REGISTER_BITS; from = from / 64 * 64 + 64) {
    uint64_t rest = (bits[from / 64] ^ other) >> from % 64;
    if (rest)
      return from + (unsigned)__builtin_ctzll(rest);
  }
  return REGISTER_BITS;
}

static char *put_runs(char *at, const char *prefix, const uint64_t bits[REGISTER_WORDS]) {
  size_t length = strlen(prefix);
  for (unsigned first = 0, end = 0; (first = next_bit(bits, end, 0)) < REGISTER_BITS;) {
    end = next_bit(bits, first, UINT64_MAX);
    at = put_small_number(put_bytes(PUT(at, " "), prefix, length), first);
    if (end - first > 1)
      at = put_small_number(put_bytes(PUT(at, "-"), prefix, length), end - 1);
  }
  return at;
}

void cusass_print_live(const cusass_live *live, cusass_buffer *out) {
  const cusass_registers *parts[] = {&live->before, &live->after, &live->read, &live->written};
  cusass_registers all = {0};
  for (size_t i = 0; i < COUNT_OF(parts); i++) {
    for (size_t word = 0; word < REGISTER_WORDS; word++) {
      all.r[word] |= parts[i]->r[word];
      all.ur[word] |= parts[i]->ur[word];
    }
    all.p |= parts[i]->p;
    all.up |= parts[i]->up;
  }
  char *at = buffer_room(out, 3 * REGISTER_BITS * sizeof " UR255");
  if (!at)
    return;
  at = PUT(put_small_number(PUT(at, "live "), cusass_registers_count(&all, CUSASS_R)), ":");
  at = put_runs(at, "R", all.r);
  at = put_runs(at, "P", (uint64_t[REGISTER_WORDS]){all.p});
  at = put_runs(at, "UR", all.ur);
  buffer_keep(out, put_runs(at, "UP", (uint64_t[REGISTER_WORDS]){all.up}));
}

/* ---- Graphviz ------------------------------------------------------------------------------- */

/* Graphviz refuses a quoted string of 16 KiB, so longer ones are joined with `+`. */
enum { STRING_BYTES = 2000, MAX_TITLE_BYTES = 200, LONGEST_ESCAPE = 8 };

/* `\l` ends a line that is set flush left, and `&` would start an entity. */
static char *put_escape(char *at, char c) {
  return c == '\n' ? PUT(at, "\\l") : c == '&' ? PUT(at, "&amp;") : put_bytes(PUT(at, "\\"), &c, 1);
}

/* Appends printable text inside a quoted string. A NUL must follow the text, but none be in it. */
static void add_label_text(cusass_span text, cusass_buffer *out) {
  const char *rest = (const char *)text.data;
  for (size_t done = 0; done < text.size; done += STRING_BYTES) {
    size_t left = text.size - done;
    const char *end = rest + (left < STRING_BYTES ? left : STRING_BYTES);
    char *at = buffer_room(out, (size_t)(end - rest + 1) * LONGEST_ESCAPE);
    if (!at)
      return;
    while (rest < end) {
      size_t plain = strcspn(rest, "\n&\"\\");
      plain = plain < (size_t)(end - rest) ? plain : (size_t)(end - rest);
      at = put_bytes(at, rest, plain);
      rest += plain;
      if (rest < end)
        at = put_escape(at, *rest++);
    }
    buffer_keep(out, left > STRING_BYTES ? PUT(at, "\" + \"") : at);
  }
}

static void add_title(const char *name, cusass_buffer *out) {
  cusass_buffer title = {0};
  cusass_print_name(name, &title);
  size_t size = title.size;
  if (size > MAX_TITLE_BYTES)
    for (size = MAX_TITLE_BYTES; size && title.data[size] & 0x80;)
      size--;
  add_label_text((cusass_span){(const unsigned char *)title.data, size}, out);
  buffer_print(out, "%s", size < title.size ? "..." : "");
  out->failed |= title.failed;
  cusass_buffer_free(&title);
}

/* Appends a block's name, which is its address, and what follows it. */
static void add_node(const char *before, const cusass_block *block, const char *after,
                     cusass_buffer *out) {
  char *at = buffer_room(out, strlen(before) + sizeof "b0123456789" + strlen(after));
  if (!at)
    return;
  at = put_hex(PUT(put_bytes(at, before, strlen(before)), "b"),
               (uint64_t)block->first * CUSASS_WORD_BYTES, 4);
  buffer_keep(out, put_bytes(at, after, strlen(after)));
}

static void add_edges(const cusass_graph *graph, uint32_t from, cusass_buffer *out) {
  const cusass_block *block = &graph->blocks.items[from];
  for (uint32_t i = 0; i < block->edge_count; i++) {
    const cusass_edge *edge = &graph->edges.items[block->first_edge + i];
    const cusass_block *to = &graph->blocks.items[edge->to];
    if (!to->is_reachable)
      continue;
    const char *style = edge->kind == CUSASS_EDGE_CALL     ? " [style=dashed];\n"
                        : edge->is_back                    ? " [color=red, penwidth=2];\n"
                        : edge->kind == CUSASS_EDGE_BRANCH ? " [color=blue];\n"
                                                           : ";\n";
    add_node("  ", block, " -> ", out);
    add_node("", to, style, out);
  }
}

static void add_block(const cusass_graph *graph, uint32_t index, const char *function,
                      cusass_span lines, cusass_buffer *out) {
  static const char *const shades[] = {"#fff6d5", "#ffe9a8", "#ffd97d", "#ffc861"};
  const cusass_block *block = &graph->blocks.items[index];
  add_node("  ", block, " [label=\"", out);
  if (function) {
    add_title(function, out);
    buffer_print(out, ":\\l");
  }
  if (block->loop == index)
    buffer_print(out, "loop, depth %" PRIu32 "\\l", block->loop_depth);
  add_label_text(lines, out);
  if (block->loop_depth)
    buffer_print(out, "\", style=filled, fillcolor=\"%s",
                 shades[block->loop_depth < COUNT_OF(shades) ? block->loop_depth - 1
                                                             : COUNT_OF(shades) - 1]);
  buffer_add(out, "\"];\n", strlen("\"];\n"));
  add_edges(graph, index, out);
}

static void add_blocks(const cusass_kernel *kernel, const cusass_graph *graph,
                       const cusass_printer *printer, cusass_buffer *out) {
  const char **functions = (const char **)calloc(kernel->statements.count + 1, sizeof *functions);
  for (size_t i = 1; functions && i < kernel->labels.count; i++) {
    const cusass_label_place *label = &kernel->labels.items[i];
    if (label->is_function && label->index < kernel->statements.count)
      functions[label->index] = label->name;
  }
  cusass_buffer memory = {0};
  for (uint32_t i = 0; functions && i < graph->blocks.count; i++) {
    const cusass_block *block = &graph->blocks.items[i];
    if (block->is_reachable)
      add_block(
          graph, i, functions[block->first],
          instruction_lines(printer, block->first, block->first + block->count, true, &memory),
          out);
  }
  out->failed |= !functions || memory.failed;
  cusass_buffer_free(&memory);
  free((void *)functions);
}

bool cusass_print_graph(const cusass_kernel *kernel, const cusass_print_options *options,
                        cusass_buffer *out, cusass_report *report) {
  cusass_graph graph = {0};
  if (!cusass_find_graph(kernel, &graph, report)) {
    cusass_graph_free(&graph);
    return false;
  }
  cusass_print_options text = options ? *options : (cusass_print_options){0};
  text.color = text.no_addresses = false;
  text.demangle = NULL;
  text.style = text.style == CUSASS_STYLE_JSON ? CUSASS_STYLE_PLAIN : text.style;
  cusass_printer *printer = cusass_printer_of_kernel(kernel, &text);
  cusass_buffer symbol = {0};
  buffer_add_printable(&symbol, kernel->name, strlen(kernel->name));
  buffer_print(out, "digraph \"");
  add_label_text(buffer_span(&symbol), out);
  out->failed |= symbol.failed;
  cusass_buffer_free(&symbol);
  buffer_print(out, "\" {\n  label=\"");
  add_title(kernel->name, out);
  buffer_print(out,
               " (%s)\";\n  labelloc=t;\n  fontname=monospace;\n"
               "  node [shape=box, fontname=monospace, fontsize=10];\n",
               cusass_arch_name(kernel->arch).text);
  if (printer)
    add_blocks(kernel, &graph, printer, out);
  buffer_print(out, "}\n");
  bool done = (printer && !out->failed) || report_no_memory(report);
  cusass_printer_free(printer);
  cusass_graph_free(&graph);
  return done;
}
