/* A set's timing tables. Most cells are zero, so rows name only the others. */
#include "emit.h"

#include "gen/model/timing.h"

/* Starts cell `index` of a table with `width` columns, on a new line if it is in a new row. */
static void say_cell(cusass_buffer *code, size_t index, size_t width, size_t *row) {
  if (index / width != *row) {
    *row = index / width;
    say(code, "\n  /* row %zu */", *row);
  }
  say(code, " [%zu]=", index);
}

static void emit_opcode_keys(cusass_buffer *code, const char *set, const struct timing *timing) {
  say(code, "static const uint16_t timing_opcodes_%s[1 << CUSASS_OPCODE_BITS] = {\n", set);
  for (unsigned opcode = 0; opcode < COUNT_OF(timing->by_opcode); opcode++) {
    unsigned entry = timing->by_opcode[opcode];
    if (entry || !opcode)
      say(code, "  [0x%03x] = %u, /* %s */\n", opcode, entry,
          entry < timing->names.count ? timing->names.items[entry].name.text : "a choice");
  }
  say(code, "};\n\n");
  say(code, "static const cusass_timing_choice timing_choices_%s[] = {\n", set);
  for (size_t i = 0; i < timing->choices.count; i++) {
    const cusass_timing_choice *choice = &timing->choices.items[i];
    say(code, "  {");
    say_c_pattern(code, &choice->when);
    say(code, ", %u}, /* %s */\n", choice->key, timing->names.items[choice->key].name.text);
  }
  say(code, "  {.key = CUSASS_KEY_UNKNOWN}};\n\n");
}

static void say_member(cusass_buffer *code, const char *name, unsigned value) {
  if (value)
    say(code, ", .%s = %u", name, value);
}

static void emit_keys(cusass_buffer *code, const char *set, const struct timing *timing) {
  say(code, "static const cusass_timing_key timing_keys_%s[] = {\n", set);
  for (size_t i = 0; i < timing->keys.count; i++) {
    const cusass_timing_key *key = &timing->keys.items[i];
    say(code, "  /* %s */ {.traits = 0x%x", timing->names.items[i].name.text, key->traits);
    say_member(code, "port", key->port);
    say_member(code, "class_port", key->class_port);
    say_member(code, "result_queue", key->result_queue);
    say_member(code, "source_queue", key->source_queue);
    say_member(code, "least_stall", key->least_stall);
    say_member(code, "usual_stall", key->usual_stall);
    say_member(code, "spacing", key->spacing);
    say(code, "},\n");
  }
  say(code, "};\n\n");
}

static void emit_class_port(cusass_buffer *code, const cusass_class_port *port) {
  say(code, "{.worst = {");
  for (unsigned is_write = 0; is_write < 2; is_write++)
    for (unsigned file = 0; file < CUSASS_FILES; file++)
      say(code, "%s{%u, %u}%s",
          file       ? " "
          : is_write ? " {"
                     : "{",
          port->worst[is_write][file].needed, port->worst[is_write][file].enough,
          file + 1 < CUSASS_FILES ? "," : "},");
  say(code, "}, .landing = {%u, %u, %u, %u}", port->landing[0], port->landing[1], port->landing[2],
      port->landing[3]);
  for (unsigned dependence = 0; dependence < CUSASS_DEPENDENCES; dependence++)
    for (unsigned file = 0; file < CUSASS_FILES; file++)
      if (port->rows[dependence][file])
        say(code, ", .rows[%u][%u] = %u", dependence, file, port->rows[dependence][file]);
  say(code, "},\n");
}

static void emit_classes(cusass_buffer *code, const char *set, const struct timing *timing) {
  say(code, "static const cusass_class_port timing_classes_%s[] = {\n", set);
  for (size_t i = 0; i < timing->classes.count; i++) {
    const struct timing_class *class = &timing->classes.items[i];
    for (unsigned k = 0; k < class->port_count; k++) {
      say(code, "  /* %s/%u */ ", class->name.text, k);
      emit_class_port(code, &timing->class_ports.items[class->port + k]);
    }
  }
  size_t row = 0;
  say(code, "};\n\nstatic const cusass_bounds timing_bounds_%s[%zu] = {{0, 0},", set,
      timing->bounds.count);
  for (size_t i = 0; i < timing->bounds.count; i++) {
    cusass_bounds bounds = timing->bounds.items[i];
    if (bounds.needed || bounds.enough) {
      say_cell(code, i, timing->class_ports.count, &row);
      say(code, "{%u,%u},", bounds.needed, bounds.enough);
    }
  }
  say(code, "};\n\n");
}

static void emit_closest(cusass_buffer *code, const char *set, const struct timing *timing) {
  size_t row = 0;
  say(code, "static const uint8_t timing_closest_%s[%zu] = {0,", set, timing->closest.count);
  for (size_t i = 0; i < timing->closest.count; i++) {
    if (timing->closest.items[i]) {
      say_cell(code, i, timing->port_count, &row);
      say(code, "%u,", timing->closest.items[i]);
    }
  }
  say(code, "};\n\nstatic const uint16_t timing_rows_%s[] = {", set);
  for (size_t i = 0; i < (size_t)timing->port_count * CUSASS_FILES; i++) {
    say_item(code, i);
    say(code, "%u", timing->closest_rows[i]);
  }
  say(code, "};\n\n");
}

void emit_timing(cusass_buffer *code, const char *set, const struct timing *timing) {
  say(code, "#include \"cusass_timing.h\"\n\n");
  emit_opcode_keys(code, set, timing);
  emit_keys(code, set, timing);
  emit_classes(code, set, timing);
  emit_closest(code, set, timing);
  say(code,
      "CUSASS_INTERNAL const cusass_timing cusass_%s_timing = {\n"
      "  .by_opcode = timing_opcodes_%s, .choices = timing_choices_%s, .keys = timing_keys_%s,\n"
      "  .class_ports = timing_classes_%s, .bounds = timing_bounds_%s,\n"
      "  .closest = timing_closest_%s, .closest_rows = timing_rows_%s,\n"
      "  .key_count = %zu, .port_count = %u, .class_port_count = %zu};\n",
      set, set, set, set, set, set, set, set, timing->keys.count, timing->port_count,
      timing->class_ports.count);
}
