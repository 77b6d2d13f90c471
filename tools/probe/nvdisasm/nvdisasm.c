#include "nvdisasm.h"

#include "text/text.h"

#include <errno.h>
#include <pthread.h>
#include <spawn.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

extern char **environ;

/* nvdisasm needs half a kilobyte of memory per word, which limits a chunk's size. It takes as
 * long to start as to print SMALLEST_CHUNK words, so a smaller chunk is not worth a process. */
enum { LARGEST_CHUNK = 400000, SMALLEST_CHUNK = 20000, MOST_JOBS = 64 };

static char *read_whole(FILE *file) {
  off_t size = lseek(fileno(file), 0, SEEK_END);
  char *text = allocate(size < 0 ? 1 : (size_t)size + 1, 1);
  rewind(file);
  text[size < 0 ? 0 : fread(text, 1, (size_t)size, file)] = '\0';
  return text;
}

static int spawn_and_wait(const char *const *arguments, FILE *const files[3], int *status) {
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  for (int i = 0; i < 3; i++)
    posix_spawn_file_actions_adddup2(&actions, fileno(files[i]), i);
  pid_t child;
  int error = posix_spawnp(&child, arguments[0], &actions, NULL, (char *const *)arguments, environ);
  posix_spawn_file_actions_destroy(&actions);
  return error ? error : waitpid(child, status, 0) < 0 ? errno : 0;
}

bool nvdisasm_run(const char *const *arguments, const void *input, size_t size,
                  struct nvdisasm_output *out) {
  FILE *files[3] = {tmpfile(), tmpfile(), tmpfile()};
  int status = 0;
  bool ready = files[0] && files[1] && files[2] && fwrite(input, 1, size, files[0]) == size &&
               fseek(files[0], 0, SEEK_SET) == 0;
  int error = ready ? spawn_and_wait(arguments, files, &status) : errno;
  bool ran = ready && !error && WIFEXITED(status);
  if (ran)
    *out = (struct nvdisasm_output){read_whole(files[1]), read_whole(files[2]),
                                    WEXITSTATUS(status) == 0};
  else
    fprintf(stderr, "error: cannot run %s: %s%s\n", arguments[0],
            error ? strerror(error) : "it was killed",
            error == ENOENT ? " (docs/probe.md tells how to get it)" : "");
  for (int i = 0; i < 3; i++) {
    if (files[i])
      fclose(files[i]);
  }
  return ran;
}

bool tool_version(const char *tool, char version[32]) {
  const char *const arguments[] = {tool, "--version", NULL};
  struct nvdisasm_output output;
  if (!nvdisasm_run(arguments, "", 0, &output))
    return false;
  const char *mark = strstr(output.listing, ", V");
  bool found = output.succeeded && mark && sscanf(mark, ", V%31[0-9.]", version) == 1;
  if (!found)
    fprintf(stderr, "error: %s --version names no version\n", tool);
  nvdisasm_output_free(&output);
  return found;
}

/* The words that one thread asks about. */
struct chunk {
  const char *arch;
  const cusass_word *words;
  struct answer *answers;
  size_t count;
  bool *rejected;
  size_t *asked; /* for each word of the current run, its index in `words` */
  size_t asked_count;
  char *listing;
};

/* Runs nvdisasm on the words from `first` on that are not yet rejected. Some errors come without
 * an address. With `marked`, each word is followed by a marker, an illegal word whose error has
 * one, so that every other error lies between two known addresses. */
static bool run_chunk(struct chunk *chunk, size_t first, bool marked, struct nvdisasm_output *out) {
  static const cusass_word marker = {0xfff, UINT64_MAX};
  const char *const arguments[] = {"nvdisasm", "-b", chunk->arch, "/dev/stdin", NULL};
  unsigned char *code = allocate(2 * chunk->count, CUSASS_WORD_BYTES);
  size_t size = 0;
  chunk->asked_count = 0;
  for (size_t i = first; i < chunk->count; i++) {
    if (chunk->rejected[i])
      continue;
    chunk->asked[chunk->asked_count++] = i;
    for (int copy = 0; copy <= marked; copy++, size += CUSASS_WORD_BYTES)
      cusass_store(code + size, copy ? marker : chunk->words[i]);
  }
  *out = (struct nvdisasm_output){NULL, NULL, true};
  bool ran = size == 0 || nvdisasm_run(arguments, code, size, out);
  free(code);
  return ran;
}

/* Marks the words that the errors are about as rejected, and returns their number. nvdisasm
 * stops at a fatal error: `resume` is then the word at which it stopped, and otherwise the
 * chunk's count. */
static size_t read_errors(struct chunk *chunk, char *errors, bool marked, size_t *resume) {
  size_t rejected = 0;
  size_t next = 0;
  bool explained = false;
  *resume = chunk->count;
  char *rest = NULL;
  for (char *line = strtok_r(errors, "\n", &rest); line; line = strtok_r(NULL, "\n", &rest)) {
    bool fatal = strstr(line, "nvdisasm fatal") != NULL; /* such a line always gives address 0 */
    const char *mark = fatal ? NULL : strstr(line, "at address 0x");
    size_t place = mark ? strtoull(mark + 11, NULL, 16) / CUSASS_WORD_BYTES : next;
    bool at_fault = mark || (marked && (fatal || !explained));
    /* An error with an address has a second line without one, which is about no new word. */
    explained = mark != NULL;
    next = mark ? place + 1 : next;
    if (place >> marked >= chunk->asked_count)
      continue;
    size_t word = chunk->asked[place >> marked];
    if (at_fault && !(marked && place % 2) && !chunk->rejected[word])
      chunk->rejected[word] = true, rejected++;
    if (fatal)
      *resume = word;
  }
  return rejected;
}

static void read_listing(struct chunk *chunk) {
  char *rest = NULL;
  for (char *line = strtok_r(chunk->listing, "\n", &rest); line;
       line = strtok_r(NULL, "\n", &rest)) {
    line += strspn(line, " \t");
    if (strncmp(line, "/*", 2) != 0)
      continue;
    uint64_t address = strtoull(line + 2, &line, 16);
    if (strncmp(line, "*/", 2) != 0 || address / CUSASS_WORD_BYTES >= chunk->asked_count)
      continue;
    const char *text = line + 2 + strspn(line + 2, " \t");
    chunk->answers[chunk->asked[address / CUSASS_WORD_BYTES]] = (struct answer){
        strstr(text, "INVALID") || strstr(text, "???") ? NULL : text, address, true};
  }
}

/* nvdisasm prints no listing if its input has an illegal word. So this runs it again and again,
 * each time without the words that it rejected, until it succeeds. */
static bool answer_chunk(struct chunk *chunk) {
  size_t first = 0;
  bool marked = false;
  for (;;) {
    struct nvdisasm_output output;
    if (!run_chunk(chunk, first, marked, &output))
      return false;
    if (output.succeeded && !marked) {
      free(output.errors);
      chunk->listing = output.listing;
      if (chunk->listing)
        read_listing(chunk);
      return true;
    }
    size_t resume = chunk->count;
    bool understood = !output.errors || strstr(output.errors, "at address 0x") ||
                      strstr(output.errors, "Illegal instruction");
    size_t rejected =
        understood && output.errors ? read_errors(chunk, output.errors, marked, &resume) : 0;
    bool stuck = !understood || (marked && !rejected && (first == 0 || resume < chunk->count));
    if (stuck)
      fprintf(stderr, "error: nvdisasm failed: %.300s\n", output.errors ? output.errors : "");
    nvdisasm_output_free(&output);
    if (stuck)
      return false;
    marked = resume < chunk->count || (!marked && !rejected);
    first = resume < chunk->count ? resume : 0;
  }
}

struct queue {
  struct chunk *chunks;
  size_t count;
  atomic_size_t next;
  atomic_bool failed;
};

static void *work_through(void *shared) {
  struct queue *queue = shared;
  for (size_t i; !queue->failed && (i = queue->next++) < queue->count;) {
    struct chunk *chunk = &queue->chunks[i];
    chunk->rejected = allocate(chunk->count, sizeof *chunk->rejected);
    chunk->asked = allocate(chunk->count, sizeof *chunk->asked);
    /* nvdisasm rejects opcode 0 without naming an address, which would cost a marked run. */
    for (size_t k = 0; k < chunk->count; k++)
      chunk->rejected[k] = chunk->words[k].lo % (1U << CUSASS_OPCODE_BITS) == 0;
    if (!answer_chunk(chunk))
      queue->failed = true;
    free(chunk->rejected);
    free(chunk->asked);
  }
  return NULL;
}

bool nvdisasm_ask(const char *arch, const cusass_word *words, size_t count, unsigned jobs,
                  struct answers *out) {
  size_t threads = jobs < MOST_JOBS ? jobs : MOST_JOBS;
  threads = count / SMALLEST_CHUNK < threads ? count / SMALLEST_CHUNK : threads;
  threads = threads ? threads : 1;
  struct queue queue = {.count = (count / (threads * LARGEST_CHUNK) + 1) * threads};
  queue.chunks = allocate(queue.count, sizeof *queue.chunks);
  *out = (struct answers){.items = allocate(count, sizeof *out->items)};
  for (size_t i = 0; i < queue.count; i++) {
    size_t first = count * i / queue.count;
    queue.chunks[i] = (struct chunk){.arch = arch,
                                     .words = words + first,
                                     .answers = out->items + first,
                                     .count = count * (i + 1) / queue.count - first};
  }
  pthread_t others[MOST_JOBS];
  size_t started = 0;
  while (started + 1 < threads && pthread_create(&others[started], NULL, work_through, &queue) == 0)
    started++;
  work_through(&queue);
  while (started)
    pthread_join(others[--started], NULL);
  for (size_t i = 0; i < queue.count; i++)
    PUSH(out->listings, queue.chunks[i].listing);
  free(queue.chunks);
  if (queue.failed)
    answers_free(out);
  return !queue.failed;
}

void answers_replace_synonyms(struct answers *answers, size_t count, const char *const *synonyms) {
  for (size_t i = 0; *synonyms && i < count; i++) {
    struct answer *answer = &answers->items[i];
    char text[CUSASS_LINE_SIZE];
    size_t length =
        answer->text ? cusass_replace_synonyms(synonyms, answer->text, strlen(answer->text), text)
                     : 0;
    if (!length)
      continue;
    char *copy = memcpy(allocate(length + 1, 1), text, length);
    PUSH(answers->listings, copy);
    answer->text = copy;
  }
}

bool same_instruction_text(const char *ours, const char *theirs) {
  while (*ours && (*ours == *theirs || hides_signalling_nan(ours, theirs)))
    ours++, theirs++;
  if (*ours == *theirs)
    return true;
  ours += strspn(ours, " ");
  theirs += strspn(theirs, " ");
  return *ours == ';' && (*theirs == ';' || strncmp(theirs, "?PM", 3) == 0);
}

bool hides_signalling_nan(const char *ours, const char *theirs) {
  return strncmp(ours, "SNAN", 4) == 0 && strncmp(theirs, "QNAN", 4) == 0;
}

void answers_free(struct answers *answers) {
  for (size_t i = 0; i < answers->listings.count; i++)
    free(answers->listings.items[i]);
  free(answers->listings.items);
  free(answers->items);
  *answers = (struct answers){0};
}
