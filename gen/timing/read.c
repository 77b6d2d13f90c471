#include "read.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { MOST_KEYS = 1024, MOST_CYCLES = 250 };

const char *const timing_trait_names[TIMING_TRAITS] = {
    "variable",        "unseen", "always-signals", "halves",  "accumulates", "late-uniform",
    "early-predicate", "chains", "commits",        "settles", "drains",      "fences",
    "holds",           "spaced", "flushes",        "acquires"};
const char *const timing_file_names[CUSASS_FILES] = {"R", "UR", "P", "UP"};
const char *const timing_dependence_names[CUSASS_DEPENDENCES] = {
    "read-after-write", "write-after-write", "guarded-write-after-write", "write-after-read"};

/* The file is read in three sweeps, since each group of lines needs the one before. */
enum sweep { SWEEP_CLASSES, SWEEP_KEYS, SWEEP_PORTS, SWEEPS };

static struct span span_of(const char *text) {
  return (struct span){.text = text, .length = strlen(text)};
}

static bool expect_choice(struct span *span, const char *const *names, unsigned count,
                          const char *what, unsigned *out) {
  struct span item = take_item(span);
  for (*out = 0; *out < count; ++*out)
    if (span_is(item, names[*out]))
      return true;
  return expected(&item, what);
}

static bool expect_name(struct span item, struct set_name *name) {
  static const char allowed[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789._-";
  return (item.length && span_copy(item, name->text, sizeof name->text) &&
          strspn(name->text, allowed) == item.length) ||
         expected(&item, "a name of letters, digits, dots and dashes");
}

static bool expect_cycles(struct span *span, uint8_t *out) {
  unsigned cycles = 0;
  bool read = expect_number(span, MOST_CYCLES, &cycles);
  *out = (uint8_t)cycles;
  return read;
}

/* These two give the count if there is none. */
static size_t find_class(const struct timing *timing, struct span name) {
  size_t index = 0;
  while (index < timing->classes.count && !span_is(name, timing->classes.items[index].name.text))
    index++;
  return index;
}

static size_t find_key(const struct timing *timing, struct span name) {
  size_t index = 0;
  while (index < timing->names.count && (*name.text != *timing->names.items[index].name.text ||
                                         !span_is(name, timing->names.items[index].name.text)))
    index++;
  return index;
}

static bool add_key(struct timing *timing, struct span class_name, struct span key_name) {
  struct timing_class class = {0};
  struct timing_key key = {0};
  if (!expect_name(class_name, &class.name) || !expect_name(key_name, &key.name))
    return false;
  if (timing->names.count == MOST_KEYS || timing->classes.count == MOST_KEYS)
    return FAIL(key_name.where, "the file has more than the limit of %d keys", MOST_KEYS);
  key.class = (unsigned)find_class(timing, class_name);
  if (key.class == timing->classes.count)
    PUSH(timing->classes, class);
  size_t index = find_key(timing, key_name);
  if (index < CUSASS_FIRST_KEY && index < timing->names.count)
    return FAIL(key_name.where, "the name %.*s is reserved", QUOTED(key_name));
  if (index == timing->names.count) {
    PUSH(timing->names, key);
    PUSH(timing->keys, (cusass_timing_key){0});
  }
  timing->names.items[index] = key;
  return true;
}

static bool read_class(struct timing *timing, struct fact fact) {
  bool read = true;
  while (read && !at_end(&fact.scope))
    read = add_key(timing, fact.head, take_item(&fact.scope));
  return read;
}

static bool read_separate(struct timing *timing, struct fact fact) {
  bool read = expect_end(&fact.head);
  while (read && !at_end(&fact.scope)) {
    struct span name = take_item(&fact.scope);
    read = add_key(timing, name, name);
  }
  return read;
}

/* Gives the members of `change` that are not zero to each key that the fact's list names. */
static bool change_keys(struct timing *timing, struct fact fact, cusass_timing_key change) {
  for (size_t i = 0; i < timing->names.count; i++) {
    const struct timing_key *named = &timing->names.items[i];
    cusass_timing_key *key = &timing->keys.items[i];
    if (!list_matches(fact.scope, span_of(named->name.text)) &&
        !list_matches(fact.scope, span_of(timing->classes.items[named->class].name.text)))
      continue;
    key->traits |= change.traits;
    key->result_queue = change.result_queue ? change.result_queue : key->result_queue;
    key->source_queue = change.source_queue ? change.source_queue : key->source_queue;
    key->least_stall = change.least_stall ? change.least_stall : key->least_stall;
    key->usual_stall = change.usual_stall ? change.usual_stall : key->usual_stall;
    key->spacing = change.spacing ? change.spacing : key->spacing;
  }
  return expect_end(&fact.head);
}

static bool read_trait(struct timing *timing, struct fact fact) {
  unsigned bit = 0;
  return expect_choice(&fact.head, timing_trait_names, TIMING_TRAITS, "a trait", &bit) &&
         change_keys(timing, fact, (cusass_timing_key){.traits = (uint16_t)(1U << bit)});
}

static bool expect_queue(struct timing *timing, struct span *head, uint8_t *queue) {
  struct set_name name;
  if (!expect_name(take_item(head), &name))
    return false;
  size_t index = 0;
  while (index < timing->queues.count && strcmp(timing->queues.items[index].text, name.text) != 0)
    index++;
  if (index == UINT8_MAX)
    return FAIL(head->where, "the file has more than the limit of %d queues", UINT8_MAX);
  if (index == timing->queues.count)
    PUSH(timing->queues, name);
  *queue = (uint8_t)(index + 1);
  return true;
}

static bool read_results(struct timing *timing, struct fact fact) {
  cusass_timing_key change = {0};
  return expect_queue(timing, &fact.head, &change.result_queue) &&
         change_keys(timing, fact, change);
}

static bool read_sources(struct timing *timing, struct fact fact) {
  cusass_timing_key change = {0};
  return expect_queue(timing, &fact.head, &change.source_queue) &&
         change_keys(timing, fact, change);
}

static bool read_stall(struct timing *timing, struct fact fact) {
  cusass_timing_key change = {0};
  return expect_cycles(&fact.head, &change.least_stall) &&
         expect_cycles(&fact.head, &change.usual_stall) && change_keys(timing, fact, change);
}

static bool read_spacing(struct timing *timing, struct fact fact) {
  cusass_timing_key change = {0};
  return expect_cycles(&fact.head, &change.spacing) && change_keys(timing, fact, change);
}

/* Row 0 of each table is the one of zeros. */
static bool number_ports(struct timing *timing, const char *path) {
  for (size_t i = 0; i < timing->keys.count; i++) {
    struct timing_class *class = &timing->classes.items[timing->names.items[i].class];
    unsigned count = key_port_count(&timing->keys.items[i]);
    class->port_count = count > class->port_count ? count : class->port_count;
    timing->keys.items[i].port = (uint16_t)timing->port_count;
    timing->port_count += count;
  }
  for (size_t i = 0; i < timing->classes.count; i++) {
    timing->classes.items[i].port = (unsigned)timing->class_ports.count;
    for (unsigned k = 0; k < timing->classes.items[i].port_count; k++) {
      PUSH(timing->class_ports, (cusass_class_port){0});
      PUSH(timing->bounds, (cusass_bounds){0, 0});
    }
  }
  for (size_t i = 0; i < timing->keys.count; i++)
    timing->keys.items[i].class_port =
        (uint8_t)timing->classes.items[timing->names.items[i].class].port;
  for (unsigned i = 0; i < timing->port_count; i++)
    PUSH(timing->closest, 0);
  timing->closest_rows = allocate((size_t)timing->port_count * CUSASS_FILES, sizeof(uint16_t));
  return timing->class_ports.count <= UINT8_MAX + 1 ||
         FAIL(whole_file(path), "the classes have more than the limit of 256 ports");
}

/* NAME is a first port, and NAME/1 and NAME/2 are the others. */
static bool expect_port(const struct timing *timing, struct span *list, bool of_key,
                        unsigned *port) {
  struct span item = take_item(list);
  struct span name = take_until(&item, '/');
  size_t index = !name.length ? SIZE_MAX
                 : of_key     ? find_key(timing, name)
                              : find_class(timing, name);
  if (index >= (of_key ? timing->keys.count : timing->classes.count))
    return expected(&name, of_key ? "a key that a class has" : "a class");
  unsigned count =
      of_key ? key_port_count(&timing->keys.items[index]) : timing->classes.items[index].port_count;
  unsigned offset = 0;
  if (!count)
    return FAIL(name.where, "the class %.*s has no keys", QUOTED(name));
  if (item.length && !(expect_number(&item, count - 1, &offset) && expect_end(&item)))
    return false;
  *port = offset + (of_key ? timing->keys.items[index].port : timing->classes.items[index].port);
  return true;
}

bool expect_register_file(struct span *span, unsigned *file) {
  return expect_choice(span, timing_file_names, CUSASS_FILES, "R, UR, P or UP", file);
}

static bool read_worst(struct timing *timing, struct fact fact) {
  unsigned file = 0;
  unsigned port = 0;
  uint8_t cycles[3];
  if (!expect_register_file(&fact.head, &file) || !expect_cycles(&fact.head, &cycles[0]) ||
      !expect_cycles(&fact.head, &cycles[1]) || !expect_cycles(&fact.head, &cycles[2]))
    return false;
  bool is_for_all = span_is(fact.scope, "*");
  for (; is_for_all ? port < timing->class_ports.count : !at_end(&fact.scope); port++) {
    if (!is_for_all && !expect_port(timing, &fact.scope, false, &port))
      return false;
    cusass_class_port *class_port = &timing->class_ports.items[port];
    class_port->worst[false][file].enough = cycles[0];
    class_port->worst[true][file].enough = cycles[1];
    class_port->landing[file] = cycles[2];
  }
  return expect_end(&fact.head);
}

static cusass_bounds *bounds_row(struct timing *timing, uint16_t *row) {
  size_t width = timing->class_ports.count;
  if (!*row) {
    *row = (uint16_t)(timing->bounds.count / width);
    for (size_t i = 0; i < width; i++)
      PUSH(timing->bounds, (cusass_bounds){0, 0});
  }
  return timing->bounds.items + *row * width;
}

static uint8_t *closest_row(struct timing *timing, uint16_t *row) {
  if (!*row) {
    *row = (uint16_t)(timing->closest.count / timing->port_count);
    for (size_t i = 0; i < timing->port_count; i++)
      PUSH(timing->closest, 0);
  }
  return timing->closest.items + (size_t)*row * timing->port_count;
}

static bool read_bound(struct timing *timing, struct fact fact, bool is_needed) {
  unsigned dependence = 0;
  unsigned file = 0;
  unsigned first = 0;
  unsigned second = 0;
  uint8_t cycles = 0;
  if (!expect_choice(&fact.head, timing_dependence_names, CUSASS_DEPENDENCES, "a dependence",
                     &dependence))
    return false;
  bool of_keys = !is_needed && dependence == CUSASS_READ_AFTER_WRITE;
  if (!expect_register_file(&fact.head, &file) ||
      !expect_port(timing, &fact.head, of_keys, &first) || !expect_cycles(&fact.head, &cycles))
    return false;
  while (!at_end(&fact.scope)) {
    if (!expect_port(timing, &fact.scope, of_keys, &second))
      return false;
    if (of_keys) {
      closest_row(timing, &timing->closest_rows[first * CUSASS_FILES + file])[second] = cycles;
      continue;
    }
    cusass_class_port *port = &timing->class_ports.items[first];
    cusass_bounds *bounds = &bounds_row(timing, &port->rows[dependence][file])[second];
    cusass_bounds *worst = &port->worst[dependence != CUSASS_WRITE_AFTER_READ][file];
    *(is_needed ? &bounds->needed : &bounds->enough) = cycles;
    if (is_needed && cycles > worst->needed)
      worst->needed = cycles;
  }
  return expect_end(&fact.head);
}

static bool read_needed(struct timing *timing, struct fact fact) {
  return read_bound(timing, fact, true);
}

static bool read_enough(struct timing *timing, struct fact fact) {
  return read_bound(timing, fact, false);
}

static bool read_sweeps(struct timing *timing, const char *path, const void *bytes, size_t length,
                        unsigned sm) {
  static const char *const kinds[] = {"class",   "separate", "trait",   "results",
                                      "sources", "stall",    "spacing", "worst",
                                      "needed",  "enough",   NULL};
  static const struct {
    enum sweep sweep;
    bool (*read)(struct timing *timing, struct fact fact);
  } readers[] = {{SWEEP_CLASSES, read_class}, {SWEEP_CLASSES, read_separate},
                 {SWEEP_KEYS, read_trait},    {SWEEP_KEYS, read_results},
                 {SWEEP_KEYS, read_sources},  {SWEEP_KEYS, read_stall},
                 {SWEEP_KEYS, read_spacing},  {SWEEP_PORTS, read_worst},
                 {SWEEP_PORTS, read_needed},  {SWEEP_PORTS, read_enough}};
  struct facts facts;
  bool read = facts_parse(path, bytes, length, kinds, &facts);
  for (enum sweep sweep = SWEEP_CLASSES; read && sweep < SWEEPS; sweep++) {
    read = sweep != SWEEP_PORTS || number_ports(timing, path);
    for (size_t i = 0; read && i < facts.list.count; i++) {
      struct fact fact = facts.list.items[i];
      if (readers[fact.kind].sweep != sweep ||
          (fact.architectures.length && !list_has_architecture(fact.architectures, sm)))
        continue;
      read = (fact.scope.length || FAIL(fact.where, "the line lacks its `for` list")) &&
             expect_end(&fact.body) && readers[fact.kind].read(timing, fact);
    }
  }
  facts_free(&facts);
  return read;
}

struct timing *timing_parse(const char *path, const void *bytes, size_t length, unsigned sm,
                            const struct set *set) {
  static const char *const first_keys[CUSASS_FIRST_KEY] = {"unknown", "guard", "bindless"};
  struct timing *timing = allocate(1, sizeof *timing);
  for (size_t i = 0; i < COUNT_OF(first_keys); i++)
    add_key(timing, span_of(first_keys[i]), span_of(first_keys[i]));
  if (!read_sweeps(timing, path, bytes, length, sm)) {
    timing_free(timing);
    return NULL;
  }
  timing_choose_keys(timing, set);
  return timing;
}

/* Without a worst case for each register file, the assigner would leave no time at all. */
static bool is_measured(const char *path, const struct timing *timing) {
  for (unsigned file = 0; file < CUSASS_FILES; file++)
    if (!timing->class_ports.items[CUSASS_KEY_UNKNOWN].worst[true][file].enough)
      return FAIL(
          whole_file(path),
          "the file is cut short: it lacks `worst %s`; restore it, or remove it and measure again",
          timing_file_names[file]);
  return true;
}

bool timing_load(const char *folder, struct set *set) {
  cusass_buffer path = {0};
  cusass_buffer bytes = {0};
  say(&path, "%s/" TIMING_FILE, folder);
  for (size_t i = 0; access(path.data, F_OK) != 0 && i < set->ancestors.count; i++) {
    unsay(&path, 0);
    say(&path, "%s/../%s/" TIMING_FILE, folder, set->ancestors.items[i].text);
  }
  bool exists = access(path.data, F_OK) == 0;
  if (exists && read_file(path.data, &bytes))
    set->timing = timing_parse(path.data, bytes.data, bytes.size, 0, set);
  bool loaded = !exists || (set->timing && is_measured(path.data, set->timing));
  cusass_buffer_free(&path);
  cusass_buffer_free(&bytes);
  return loaded;
}
