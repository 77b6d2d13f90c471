#include "folder.h"

#include "gen/model/replace.h"
#include "source.h"

#include <dirent.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

void paths_free(path_list *paths) {
  for (size_t i = 0; i < paths->count; i++)
    free(paths->items[i]);
  free((void *)paths->items);
  *paths = (path_list){0};
}

/* Editors and merges leave such copies beside a file. Without that file, the copy counts. */
static bool is_backup(char *path) {
  static const char *const endings[] = {"~", ".bak", ".old", ".orig", ".rej"};
  bool found = false;
  for (size_t i = 0; i < COUNT_OF(endings) && !found; i++) {
    size_t length = strlen(path);
    char *ending = path + length - (length > strlen(endings[i]) ? strlen(endings[i]) : 0);
    if (!strcmp(ending, endings[i])) {
      *ending = '\0';
      found = !access(path, F_OK);
      *ending = endings[i][0];
    }
  }
  return found;
}

static int compare_paths(const void *a, const void *b) {
  return strcmp(*(char *const *)a, *(char *const *)b);
}

static bool list_entries(const char *folder, bool want_folders, path_list *paths) {
  DIR *directory = opendir(folder);
  if (!directory)
    return FAIL(whole_file(folder), "%s", strerror(errno));
  for (const struct dirent *entry = readdir(directory); entry && paths->count <= MAX_SET_DOCUMENTS;
       entry = readdir(directory)) {
    char *path = path_in(folder, entry->d_name);
    struct stat status;
    bool is_folder = !stat(path, &status) && S_ISDIR(status.st_mode);
    if (!strchr(".#", entry->d_name[0]) && is_folder == want_folders && !is_backup(path))
      PUSH(*paths, path);
    else
      free(path);
  }
  closedir(directory);
  if (paths->count)
    qsort((void *)paths->items, paths->count, sizeof *paths->items, compare_paths);
  return paths->count <= MAX_SET_DOCUMENTS ||
         FAIL(whole_file(folder), "the folder has more than the limit of %d files",
              MAX_SET_DOCUMENTS);
}

bool list_files(const char *folder, path_list *paths) {
  return list_entries(folder, false, paths);
}

static bool find_if_set(const char *folder, bool *is_set) {
  path_list files = {0};
  bool read = list_files(folder, &files);
  *is_set = false;
  for (size_t i = 0; read && !*is_set && i < files.count; i++) {
    cusass_buffer bytes = {0};
    *is_set = !strcmp(strrchr(files.items[i], '/') + 1, SET_FACTS);
    read = *is_set || read_file(files.items[i], &bytes);
    *is_set |= read && is_document(bytes.data, bytes.size);
    free(bytes.data);
  }
  paths_free(&files);
  return read;
}

bool list_sets(const char *folder, path_list *sets) {
  bool is_set = false;
  path_list folders = {0};
  bool read = find_if_set(folder, &is_set) && (is_set || list_entries(folder, true, &folders));
  for (size_t i = 0; read && i < folders.count; i++) {
    read = find_if_set(folders.items[i], &is_set);
    if (is_set) {
      PUSH(*sets, folders.items[i]);
      folders.items[i] = NULL;
    }
  }
  paths_free(&folders);
  return read;
}

char *sibling_folder(const char *folder, const char *name) {
  cusass_buffer path = {0};
  size_t end = strlen(folder);
  while (end && folder[end - 1] == '/')
    end--;
  size_t start = end;
  while (start && folder[start - 1] != '/')
    start--;
  if (folder[start] == '.')
    say(&path, "%.*s/../%s", (int)end, folder, name);
  else
    say(&path, "%.*s%s", (int)start, folder, name);
  return path.data;
}

struct set_name name_of_folder(const char *folder) {
  cusass_buffer path = {0};
  say(&path, "%s", folder);
  while (path.size > 1 && path.data[path.size - 1] == '/')
    unsay(&path, path.size - 1);
  char *real = path.size && path.data[path.size - 1] == '.' ? realpath(folder, NULL) : NULL;
  const char *whole = real ? real : path.data;
  const char *slash = strrchr(whole, '/');
  struct set_name name;
  snprintf(name.text, sizeof name.text, "%s", slash && slash[1] ? slash + 1 : whole);
  free(real);
  free(path.data);
  return name;
}

/* A folder such as `2` or `2024` names no architecture. */
unsigned architecture_of_folder(const char *folder) {
  enum { FIRST_SM = 50, LAST_SM = 999 };
  unsigned sm = cusass_parse_arch(name_of_folder(folder).text).sm;
  return sm >= FIRST_SM && sm <= LAST_SM ? sm : 0;
}
