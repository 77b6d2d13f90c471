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

/* nvdisasm takes half a kilobyte a word, and as long to start as to print LEAST_SHARE words. */
enum { MOST_SHARE = 400000, LEAST_SHARE = 20000, MOST_JOBS = 64 };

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
    fprintf(stderr, "error: cannot run nvdisasm: %s%s\n", error ? strerror(error) : "it was killed",
            error == ENOENT ? " (docs/probe.md tells how to get it)" : "");
  for (int i = 0; i < 3; i++) {
    if (files[i])
      fclose(files[i]);
  }
  return ran;
}

void nvdisasm_output_free(struct nvdisasm_output *output) {
  free(output->listing);
  free(output->errors);
}

bool nvdisasm_version(char version[32]) {
  static const char *const arguments[] = {"nvdisasm", "--version", NULL};
  struct nvdisasm_output output;
  if (!nvdisasm_run(arguments, "", 0, &output))
    return false;
  const char *mark = strstr(output.listing, ", V");
  bool found = output.succeeded && mark && sscanf(mark, ", V%31[0-9.]", version) == 1;
  if (!found)
    fputs("error: nvdisasm --version names no version\n", stderr);
  nvdisasm_output_free(&output);
  return found;
}

/* A run of words that one thread settles. */
struct share {
  const char *arch;
  const cusass_word *words;
  struct answer *answers;
  size_t count;
  bool *rejected;
  size_t *asked; /* the word at each place of the current run */
  size_t asked_count;
  char *listing;
};

/* Asks about the words from `first` on that are not yet rejected. With `marked`, each is followed
 * by a word that is sure to be reported, which brackets errors that come without an address. */
static bool run_share(struct share *share, size_t first, bool marked, struct nvdisasm_output *out) {
  static const cusass_word marker = {0xfff, UINT64_MAX};
  const char *const arguments[] = {"nvdisasm", "-b", share->arch, "/dev/stdin", NULL};
  unsigned char *code = allocate(2 * share->count, CUSASS_WORD_BYTES);
  size_t size = 0;
  share->asked_count = 0;
  for (size_t i = first; i < share->count; i++) {
    if (share->rejected[i])
      continue;
    share->asked[share->asked_count++] = i;
    for (int copy = 0; copy <= marked; copy++, size += CUSASS_WORD_BYTES)
      cusass_store(code + size, copy ? marker : share->words[i]);
  }
  *out = (struct nvdisasm_output){NULL, NULL, true};
  bool ran = size == 0 || nvdisasm_run(arguments, code, size, out);
  free(code);
  return ran;
}

/* Rejects the words that the errors name. Sets `resume` to the first word that a fatal error kept
 * nvdisasm from seeing, or to the share's count. Returns how many it rejected. */
static size_t read_errors(struct share *share, char *errors, bool marked, size_t *resume) {
  size_t rejected = 0;
  size_t next = 0;
  bool explained = false;
  *resume = share->count;
  char *rest = NULL;
  for (char *line = strtok_r(errors, "\n", &rest); line; line = strtok_r(NULL, "\n", &rest)) {
    bool fatal = strstr(line, "nvdisasm fatal") != NULL; /* its address is always 0 */
    const char *mark = fatal ? NULL : strstr(line, "at address 0x");
    size_t place = mark ? strtoull(mark + 11, NULL, 16) / CUSASS_WORD_BYTES : next;
    bool guilty = mark || (marked && (fatal || !explained));
    explained = mark != NULL; /* a second line follows, without an address */
    next = mark ? place + 1 : next;
    if (place >> marked >= share->asked_count)
      continue;
    size_t word = share->asked[place >> marked];
    if (guilty && !(marked && place % 2) && !share->rejected[word])
      share->rejected[word] = true, rejected++;
    if (fatal)
      *resume = word;
  }
  return rejected;
}

static void read_listing(struct share *share) {
  char *rest = NULL;
  for (char *line = strtok_r(share->listing, "\n", &rest); line;
       line = strtok_r(NULL, "\n", &rest)) {
    line += strspn(line, " \t");
    if (strncmp(line, "/*", 2) != 0)
      continue;
    uint64_t address = strtoull(line + 2, &line, 16);
    if (strncmp(line, "*/", 2) != 0 || address / CUSASS_WORD_BYTES >= share->asked_count)
      continue;
    const char *text = line + 2 + strspn(line + 2, " \t");
    share->answers[share->asked[address / CUSASS_WORD_BYTES]] = (struct answer){
        strstr(text, "INVALID") || strstr(text, "???") ? NULL : text, address, true};
  }
}

/* With an illegal word in its input nvdisasm prints no listing, so it runs until none is left. */
static bool settle_share(struct share *share) {
  size_t first = 0;
  bool marked = false;
  for (;;) {
    struct nvdisasm_output output;
    if (!run_share(share, first, marked, &output))
      return false;
    if (output.succeeded && !marked) {
      free(output.errors);
      share->listing = output.listing;
      if (share->listing)
        read_listing(share);
      return true;
    }
    size_t resume = share->count;
    bool understood = !output.errors || strstr(output.errors, "at address 0x") ||
                      strstr(output.errors, "Illegal instruction");
    size_t rejected =
        understood && output.errors ? read_errors(share, output.errors, marked, &resume) : 0;
    bool stuck = !understood || (marked && !rejected && (first == 0 || resume < share->count));
    if (stuck)
      fprintf(stderr, "error: nvdisasm failed: %.300s\n", output.errors ? output.errors : "");
    nvdisasm_output_free(&output);
    if (stuck)
      return false;
    marked = resume < share->count || (!marked && !rejected);
    first = resume < share->count ? resume : 0;
  }
}

struct queue {
  struct share *shares;
  size_t count;
  atomic_size_t next;
  atomic_bool failed;
};

static void *work_through(void *shared) {
  struct queue *queue = shared;
  for (size_t i; !queue->failed && (i = queue->next++) < queue->count;) {
    struct share *share = &queue->shares[i];
    share->rejected = allocate(share->count, sizeof *share->rejected);
    share->asked = allocate(share->count, sizeof *share->asked);
    /* nvdisasm rejects opcode 0 without naming an address, which would cost a marked run. */
    for (size_t k = 0; k < share->count; k++)
      share->rejected[k] = share->words[k].lo % (1U << CUSASS_OPCODE_BITS) == 0;
    if (!settle_share(share))
      queue->failed = true;
    free(share->rejected);
    free(share->asked);
  }
  return NULL;
}

bool nvdisasm_ask(const char *arch, const cusass_word *words, size_t count, unsigned jobs,
                  struct answers *out) {
  size_t threads = jobs < MOST_JOBS ? jobs : MOST_JOBS;
  threads = count / LEAST_SHARE < threads ? count / LEAST_SHARE : threads;
  threads = threads ? threads : 1;
  struct queue queue = {.count = (count / (threads * MOST_SHARE) + 1) * threads};
  queue.shares = allocate(queue.count, sizeof *queue.shares);
  *out = (struct answers){.items = allocate(count, sizeof *out->items)};
  for (size_t i = 0; i < queue.count; i++) {
    size_t first = count * i / queue.count;
    queue.shares[i] = (struct share){.arch = arch,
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
    PUSH(out->listings, queue.shares[i].listing);
  free(queue.shares);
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

bool same_instruction_text(const char *a, const char *b) {
  while (*a && *a == *b)
    a++, b++;
  return *a == *b || (a[*a == ' '] == ';' && b[*b == ' '] == ';');
}

void answers_free(struct answers *answers) {
  for (size_t i = 0; i < answers->listings.count; i++)
    free(answers->listings.items[i]);
  free(answers->listings.items);
  free(answers->items);
  *answers = (struct answers){0};
}
