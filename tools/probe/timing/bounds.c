#include "bounds.h"

#include "gen/model/phrase.h"
#include "gen/timing/read.h"
#include "published.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
  LEAST_WITNESSES = 2,
  /* A rarer write is left to the worst case, which keeps the file short. */
  LEAST_CASES = 8,
  /* It takes this many to demand more than the table of a neighbouring architecture does. */
  MANY_WITNESSES = 50,
  /* A class has variable latency if more than one of this many results has a barrier. */
  VARIABLE_SHARE = 4,
  /* A spacing counts if it is the only cause of a stall in one of this many cases. */
  SPACING_SHARE = 100,
  /* How much longer than any reader seen another one may need, and than a single reader seen. */
  READER_MARGIN = 2,
  READER_SPREAD = 5,
  /* Twice the longest time that is published for a matrix product to read its sources. */
  PRODUCT_READING = 14,
  LINE_WIDTH = 100
};

/* The longest times in NAK's tables for anything but a matrix product, by register file. No bound
 * for a pair that was never seen is lower. */
static const uint8_t least_landing[CUSASS_FILES] = {7, 12, 13, 11};
static const uint8_t least_write[CUSASS_FILES] = {8, 13, 14, 12};
static const uint8_t least_read[CUSASS_FILES] = {2, 3, 1, 2};

/* Names that share a value go on one line. Value 0 gets none. */
struct column {
  size_t count;
  struct set_name *names;
  unsigned *values;
};

struct timing_writer {
  cusass_buffer *out;
  const struct evidence_book *book;
  struct timing *timing;
  struct published published;
  struct column keys, key_ports, class_ports;
  uint16_t *class_traits; /* by class port: what any of its keys has */
  uint8_t (*worst_writes)[CUSASS_FILES], (*worst_reads)[CUSASS_FILES], (*landings)[CUSASS_FILES];
};

static uint8_t greater(unsigned a, unsigned b) {
  return (uint8_t)(a > b ? a : b);
}

static struct column column_new(size_t count) {
  return (struct column){count, allocate(count, sizeof(struct set_name)),
                         allocate(count, sizeof(unsigned))};
}

static void name_ports(struct column *column, unsigned first, unsigned count, const char *name) {
  for (unsigned i = 0; i < count; i++)
    snprintf(column->names[first + i].text, SET_NAME_SIZE, i ? "%.40s/%u" : "%s", name,
             i % CUSASS_SPLIT_PORTS);
}

/* Lists the names that have `value`, after `head`, on as many lines as it takes. */
static void say_members(cusass_buffer *out, const struct column *column, unsigned value,
                        const char *head) {
  size_t start = SIZE_MAX;
  for (size_t i = 0; i < column->count; i++) {
    if (column->values[i] != value || !*column->names[i].text)
      continue;
    if (start != SIZE_MAX && out->size - start + strlen(column->names[i].text) >= LINE_WIDTH) {
      say(out, "\n");
      start = SIZE_MAX;
    }
    if (start == SIZE_MAX) {
      start = out->size;
      say(out, "%s for", head);
    }
    say(out, " %s", column->names[i].text);
  }
  if (start != SIZE_MAX)
    say(out, "\n");
}

/* A value holds `numbers` of them, a byte each, which follow `head` on each line. */
static void say_column(cusass_buffer *out, const struct column *column, const char *head,
                       unsigned numbers) {
  for (unsigned done = 0;;) {
    unsigned value = 0;
    for (size_t i = 0; i < column->count; i++)
      if (column->values[i] > done && (!value || column->values[i] < value))
        value = column->values[i];
    if (!value)
      return;
    cusass_buffer line = {0};
    say(&line, "%s", head);
    for (unsigned i = numbers; i-- > 0;)
      say(&line, " %u", value >> 8 * i & UINT8_MAX);
    say_members(out, column, value, line.data);
    cusass_buffer_free(&line);
    done = value;
  }
}

static void say_named(struct timing_writer *writer, unsigned value, const char *kind,
                      const char *name) {
  cusass_buffer head = {0};
  say(&head, "%s %s", kind, name);
  say_members(writer->out, &writer->keys, value, head.data);
  cusass_buffer_free(&head);
}

/* A class is judged as a whole, since later members of its queue may cover a rare key in all its
 * cases. Some library kernels set barriers that ptxas does without, so the chains decide where they
 * can. */
static uint16_t judge_class(const struct timing_writer *writer, size_t class) {
  struct key_evidence sum = {.cases = class == CUSASS_KEY_GUARD || class == CUSASS_KEY_BINDLESS};
  unsigned traits = 0;
  for (size_t k = CUSASS_FIRST_KEY; k < writer->timing->keys.count; k++) {
    const struct key_evidence *key = &writer->book->keys[k];
    if (writer->timing->names.items[k].class != class)
      continue;
    traits |=
        writer->timing->keys.items[k].traits & (CUSASS_TIMING_VARIABLE | CUSASS_TIMING_ACCUMULATES);
    sum.cases += key->cases;
    sum.with_barrier += key->with_barrier;
    sum.results += key->results;
    sum.result_signals += key->result_signals;
    sum.chain_results += key->chain_results;
    sum.chain_signals += key->chain_signals;
  }
  if (sum.chain_results ? sum.chain_signals
      : sum.results     ? sum.result_signals > sum.results / VARIABLE_SHARE
                        : sum.with_barrier)
    traits |= CUSASS_TIMING_VARIABLE;
  return (uint16_t)(sum.cases ? traits : traits | CUSASS_TIMING_UNSEEN);
}

static void find_traits(struct timing_writer *writer) {
  struct timing *timing = writer->timing;
  for (size_t i = 0; i < timing->classes.count; i++)
    for (unsigned k = 0; k < timing->classes.items[i].port_count; k++)
      writer->class_traits[timing->classes.items[i].port + k] = judge_class(writer, i);
  for (size_t k = 0; k < timing->keys.count; k++) {
    const struct key_evidence *evidence = &writer->book->keys[k];
    timing->keys.items[k].traits |= writer->class_traits[timing->keys.items[k].class_port];
    if (evidence->bare_signals > (evidence->cases - evidence->results) / 2)
      timing->keys.items[k].traits |= CUSASS_TIMING_ALWAYS_SIGNALS;
  }
}

static void say_keys(struct timing_writer *writer) {
  const struct timing *timing = writer->timing;
  const cusass_timing_key *keys = timing->keys.items;
  unsigned *values = writer->keys.values;
  size_t count = timing->keys.count;
  for (size_t k = 0; k < count; k++)
    values[k] = timing->names.items[k].class;
  for (unsigned i = CUSASS_FIRST_KEY; i < timing->classes.count; i++)
    say_named(writer, i, "class", timing->classes.items[i].name.text);
  say(writer->out, "\n");
  for (unsigned of_sources = 0; of_sources < 2; of_sources++) {
    for (size_t k = 0; k < count; k++)
      values[k] = of_sources ? keys[k].source_queue : keys[k].result_queue;
    for (unsigned i = 0; i < timing->queues.count; i++)
      say_named(writer, i + 1, of_sources ? "sources" : "results", timing->queues.items[i].text);
  }
  for (unsigned bit = 0; bit < TIMING_TRAITS; bit++) {
    for (size_t k = 0; k < count; k++)
      values[k] = keys[k].traits >> bit & 1;
    say_named(writer, 1, "trait", timing_trait_names[bit]);
  }
  say(writer->out, "\n");
  for (size_t k = 0; k < count; k++) {
    const struct key_evidence *evidence = &writer->book->keys[k];
    values[k] =
        (unsigned)evidence->least_stall << 8 | greater(evidence->usual_stall, keys[k].usual_stall);
  }
  say_column(writer->out, &writer->keys, "stall", 2);
  for (size_t k = 0; k < count; k++) {
    const struct gap_evidence *class = &writer->book->classes[keys[k].class_port];
    bool is_habit =
        class->witnesses > LEAST_WITNESSES && class->witnesses >= class->cases / SPACING_SHARE;
    values[k] = greater(is_habit && class->usual < LONGEST_GAP ? class->usual : 0, keys[k].spacing);
  }
  say_column(writer->out, &writer->keys, "spacing", 1);
}

/* The head of spec/latencies.facts says how a published figure bears on this. */
static unsigned needed_cycles(const struct timing_writer *writer, unsigned dependence,
                              unsigned file, unsigned first, unsigned second) {
  const struct pair_evidence *pair = pair_evidence(writer->book, dependence, file, first, second);
  unsigned published = *published_cycles(&writer->published, dependence, file, first, second);
  bool is_plain = dependence == CUSASS_READ_AFTER_WRITE &&
                  !(writer->class_traits[first] & CUSASS_TIMING_VARIABLE);
  bool is_capped =
      !is_plain ||
      (published && (writer->published.is_own_table || pair->witnesses < MANY_WITNESSES));
  unsigned cycles = is_capped && published < pair->closest ? published : pair->closest;
  if (pair->witnesses >= LEAST_WITNESSES)
    return cycles > 1 ? cycles : 0;
  if (!writer->book->touches[first][file][dependence != CUSASS_WRITE_AFTER_READ] ||
      !writer->book->touches[second][file][dependence != CUSASS_READ_AFTER_WRITE])
    return 0;
  if (!pair->closest &&
      writer->class_traits[first] & writer->class_traits[second] & CUSASS_TIMING_ACCUMULATES)
    return 0;
  /* Without witnesses, a published figure stands unless compiled code speaks against it. */
  bool is_confirmed = writer->published.is_own_table ? !pair->closest || pair->closest >= published
                                                     : pair->closest == published;
  return is_confirmed && !(writer->class_traits[first] & CUSASS_TIMING_VARIABLE) ? published : 0;
}

/* Few pairs that start with a matrix product have witnesses, but its result takes about as long for
 * any reader, unless that adds to it. `needed` has the known figures, and gets the others. */
static void infer_from_product(const struct timing_writer *writer, unsigned first,
                               unsigned *needed) {
  unsigned least = 0;
  for (unsigned port = 0; port < writer->class_ports.count; port++)
    if (needed[port] && !(writer->class_traits[port] & CUSASS_TIMING_ACCUMULATES) &&
        (!least || needed[port] < least))
      least = needed[port];
  for (unsigned port = 0; least > READER_MARGIN && port < writer->class_ports.count; port++) {
    unsigned closest =
        pair_evidence(writer->book, CUSASS_READ_AFTER_WRITE, CUSASS_FILE_R, first, port)->closest;
    unsigned published =
        *published_cycles(&writer->published, CUSASS_READ_AFTER_WRITE, CUSASS_FILE_R, first, port);
    /* As in needed_cycles, a figure limits what is demanded after a result with a barrier. */
    if (writer->class_traits[first] & CUSASS_TIMING_VARIABLE && published && published < closest)
      closest = published;
    if (!needed[port] && (closest || (!(writer->class_traits[port] & CUSASS_TIMING_ACCUMULATES) &&
                                      writer->book->touches[port][CUSASS_FILE_R][false])))
      needed[port] = closest && closest < least - READER_MARGIN ? closest : least - READER_MARGIN;
  }
}

/* The bounds for dependences that were never seen. A write that was never seen at all gets 0. */
static void find_worst(struct timing_writer *writer, unsigned port, unsigned file) {
  unsigned published[CUSASS_DEPENDENCES] = {0};
  unsigned landing = 0;
  unsigned closest = 0;
  for (unsigned second = 0; second < writer->class_ports.count; second++) {
    for (unsigned dependence = 0; dependence < CUSASS_DEPENDENCES; dependence++)
      published[dependence] =
          greater(published[dependence],
                  *published_cycles(&writer->published, dependence, file, port, second));
    unsigned seen =
        pair_evidence(writer->book, CUSASS_READ_AFTER_WRITE, file, port, second)->closest_certain;
    closest = seen && (!closest || seen < closest) ? seen : closest;
    landing = greater(landing, needed_cycles(writer, CUSASS_READ_AFTER_WRITE, file, port, second));
  }
  unsigned margin = file == CUSASS_FILE_R ? READER_MARGIN : 0;
  unsigned worst = published[CUSASS_READ_AFTER_WRITE];
  if (!(writer->class_traits[port] & CUSASS_TIMING_VARIABLE) && (closest || worst)) {
    if (!landing && !worst && file == CUSASS_FILE_R)
      landing = closest + READER_SPREAD - margin;
    landing = greater(landing, least_landing[file]);
    worst = greater(worst, greater(landing + margin, least_write[file]));
  }
  writer->landings[port][file] = landing ? (uint8_t)landing : (uint8_t)worst;
  writer->worst_writes[port][file] = (uint8_t)worst;
  writer->worst_reads[port][file] = greater(published[CUSASS_WRITE_AFTER_READ], least_read[file]);
}

/* A write of fixed latency that was never seen may be as slow as the slowest that was. A matrix
 * product collects its sources for a while. */
static void say_worst(struct timing_writer *writer, unsigned file) {
  struct column *ports = &writer->class_ports;
  uint8_t slowest = least_write[file];
  for (unsigned port = 0; port < ports->count; port++) {
    find_worst(writer, port, file);
    slowest = greater(slowest, writer->worst_writes[port][file]);
  }
  unsigned usual = (unsigned)least_read[file] << 16 | (unsigned)slowest << 8 | slowest;
  for (size_t i = 0; i < writer->timing->classes.count; i++) {
    const struct timing_class *class = &writer->timing->classes.items[i];
    unsigned traits = class->port_count ? writer->class_traits[class->port] : 0;
    for (unsigned port = class->port; port < class->port + class->port_count; port++) {
      uint8_t *write = &writer->worst_writes[port][file];
      uint8_t *read = &writer->worst_reads[port][file];
      if (!*write && !(traits & CUSASS_TIMING_VARIABLE))
        writer->landings[port][file] = *write = slowest;
      if (traits & CUSASS_TIMING_ACCUMULATES && file == CUSASS_FILE_R)
        *read = greater(*read, *write ? PRODUCT_READING : 0);
      unsigned value = (unsigned)*read << 16 | (unsigned)*write << 8 | writer->landings[port][file];
      ports->values[port] = value == usual ? 0 : value;
    }
  }
  char head[sizeof "worst UR"];
  snprintf(head, sizeof head, "worst %s", timing_file_names[file]);
  say(writer->out, "%s %u %u %u for *\n", head, least_read[file], slowest, slowest);
  say_column(writer->out, ports, head, 3);
}

static void say_row(struct timing_writer *writer, const char *bound, unsigned dependence,
                    unsigned file, const struct column *column, unsigned first) {
  cusass_buffer head = {0};
  say(&head, "%s %s %s %s", bound, timing_dependence_names[dependence], timing_file_names[file],
      column->names[first].text);
  if (*column->names[first].text)
    say_column(writer->out, column, head.data, 1);
  cusass_buffer_free(&head);
}

static void say_class_pairs(struct timing_writer *writer, unsigned dependence, unsigned file) {
  struct column *ports = &writer->class_ports;
  for (unsigned first = 0; first < ports->count; first++) {
    unsigned worst = (dependence == CUSASS_WRITE_AFTER_READ ? writer->worst_reads
                                                            : writer->worst_writes)[first][file];
    for (unsigned second = 0; second < ports->count; second++)
      ports->values[second] = needed_cycles(writer, dependence, file, first, second);
    if (dependence == CUSASS_READ_AFTER_WRITE && file == CUSASS_FILE_R &&
        writer->class_traits[first] & CUSASS_TIMING_ACCUMULATES)
      infer_from_product(writer, first, ports->values);
    say_row(writer, "needed", dependence, file, ports, first);
    for (unsigned second = 0; second < ports->count; second++) {
      const struct pair_evidence *pair =
          pair_evidence(writer->book, dependence, file, first, second);
      bool is_worth_a_line = pair->closest_certain < worst && pair->cases >= LEAST_CASES &&
                             dependence != CUSASS_READ_AFTER_WRITE;
      ports->values[second] = is_worth_a_line ? pair->closest_certain : 0;
    }
    say_row(writer, "enough", dependence, file, ports, first);
  }
}

/* What ptxas does is enough, unless the architecture's own table asks for more. */
static void find_closest_reads(struct timing_writer *writer, unsigned file, unsigned port,
                               unsigned class_port) {
  for (size_t k = 0; k < writer->timing->keys.count; k++) {
    const cusass_timing_key *reader = &writer->timing->keys.items[k];
    for (unsigned offset = 0; offset < key_port_count(reader); offset++) {
      unsigned closest = *closest_read(writer->book, file, port, reader->port + offset);
      if (closest && writer->published.is_own_table)
        closest =
            greater(closest, *published_cycles(&writer->published, CUSASS_READ_AFTER_WRITE, file,
                                               class_port, reader->class_port + offset));
      writer->key_ports.values[reader->port + offset] =
          closest < writer->worst_writes[class_port][file] ? closest : 0;
    }
  }
}

static void say_key_pairs(struct timing_writer *writer, unsigned file) {
  for (size_t k = 0; k < writer->timing->keys.count; k++) {
    const cusass_timing_key *key = &writer->timing->keys.items[k];
    for (unsigned offset = 0; offset < key_port_count(key); offset++) {
      find_closest_reads(writer, file, key->port + offset, key->class_port + offset);
      say_row(writer, "enough", CUSASS_READ_AFTER_WRITE, file, &writer->key_ports,
              key->port + offset);
    }
  }
}

/* What no word of the set has gets no name, and so no line. */
static struct timing_writer start_writer(cusass_buffer *out, const struct evidence_book *book) {
  struct timing *timing = book->timing;
  size_t ports = timing->class_ports.count;
  struct timing_writer writer = {out,
                                 book,
                                 timing,
                                 {0},
                                 column_new(timing->keys.count),
                                 column_new(timing->port_count),
                                 column_new(ports),
                                 allocate(ports, sizeof *writer.class_traits),
                                 allocate(ports, CUSASS_FILES),
                                 allocate(ports, CUSASS_FILES),
                                 allocate(ports, CUSASS_FILES)};
  for (size_t k = 0; k < timing->keys.count; k++) {
    const struct timing_key *named = &timing->names.items[k];
    const cusass_timing_key *key = &timing->keys.items[k];
    if (!named->is_used && k >= CUSASS_FIRST_KEY)
      continue;
    writer.keys.names[k] = named->name;
    name_ports(&writer.key_ports, key->port, key_port_count(key), named->name.text);
    name_ports(&writer.class_ports, key->class_port, key_port_count(key),
               timing->classes.items[named->class].name.text);
  }
  writer.published = published_read(book->sm, writer.class_ports.names, ports);
  return writer;
}

static void free_writer(struct timing_writer *writer) {
  const struct column *columns[] = {&writer->keys, &writer->key_ports, &writer->class_ports};
  for (size_t i = 0; i < COUNT_OF(columns); i++) {
    free(columns[i]->names);
    free(columns[i]->values);
  }
  free(writer->published.cycles);
  free(writer->class_traits);
  free(writer->worst_writes);
  free(writer->worst_reads);
  free(writer->landings);
}

void say_timing(cusass_buffer *out, const struct evidence_book *book) {
  struct timing_writer writer = start_writer(out, book);
  find_traits(&writer);
  say_keys(&writer);
  for (unsigned file = 0; file < CUSASS_FILES; file++) {
    say(out, "\n");
    say_worst(&writer, file);
    for (unsigned dependence = 0; dependence < CUSASS_DEPENDENCES; dependence++)
      say_class_pairs(&writer, dependence, file);
    say_key_pairs(&writer, file);
  }
  free_writer(&writer);
}

void say_evidence(cusass_buffer *out, const struct evidence_book *book) {
  struct timing_writer writer = start_writer(out, book);
  const struct column *ports = &writer.class_ports;
  for (unsigned kind = 0; kind < CUSASS_DEPENDENCES * CUSASS_FILES; kind++) {
    unsigned dependence = kind / CUSASS_FILES;
    unsigned file = kind % CUSASS_FILES;
    for (unsigned i = 0; i < ports->count * ports->count; i++) {
      unsigned first = i / (unsigned)ports->count;
      unsigned second = i % (unsigned)ports->count;
      const struct pair_evidence *pair = pair_evidence(book, dependence, file, first, second);
      unsigned published = *published_cycles(&writer.published, dependence, file, first, second);
      if (pair->cases)
        say(out,
            "%s %s %s %s: closest %u, with guards that agree %u; %u witnesses in %u cases; "
            "published %u\n",
            timing_dependence_names[dependence], timing_file_names[file], ports->names[first].text,
            ports->names[second].text, pair->closest, pair->closest_certain, pair->witnesses,
            pair->cases, published);
    }
  }
  for (size_t k = 0; k < book->tables.key_count; k++) {
    const struct key_evidence *key = &book->keys[k];
    const struct gap_evidence *class = &book->classes[book->tables.keys[k].class_port];
    if (key->cases)
      say(out, "%s: a barrier in %u of %u cases; spacing %u, with %u witnesses in %u cases\n",
          writer.keys.names[k].text, key->with_barrier, key->cases, class->usual, class->witnesses,
          class->cases);
  }
  free_writer(&writer);
}
