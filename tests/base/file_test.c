#include "lib/base/file.h"
#include "tests/support/suite.h"

#include <dirent.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static void enter_empty_folder(char *folder) {
  ck_assert_ptr_nonnull(mkdtemp(folder));
  ck_assert_int_eq(chdir(folder), 0);
}

static int count_files(void) {
  DIR *folder = opendir(".");
  int count = -2;
  while (folder && readdir(folder))
    count++;
  ck_assert(folder && !closedir(folder));
  return count;
}

static void assert_holds(const char *path, const char *text) {
  struct input_file input;
  ck_assert(input_file_open(&input, path, FILE_COPY, NULL));
  ck_assert_str_eq((const char *)input.bytes.data, text);
  input_file_close(&input);
}

START_TEST(an_unfinished_file_has_no_name) {
  char folder[] = "/tmp/cusass-XXXXXX";
  enter_empty_folder(folder);
  struct output_file output;
  for (int keep = 0; keep < 2; keep++) {
    ck_assert(output_file_open(&output, "out", (struct output_options){0}, NULL));
    ck_assert(output_file_write(&output, "new", 3));
    ck_assert_int_eq(count_files(), 0);
    ck_assert(output_file_stage(&output));
    ck_assert_int_eq(output_file_close(&output, keep, NULL), keep);
    ck_assert_int_eq(count_files(), keep);
  }
  assert_holds("out", "new");
  ck_assert(!unlink("out") && !rmdir(folder));
}
END_TEST

/* Without O_TMPFILE, the output is a file that has lost its name. This puts one in its place. */
START_TEST(a_file_that_cannot_be_linked_is_copied) {
  char folder[] = "/tmp/cusass-XXXXXX";
  enter_empty_folder(folder);
  struct output_file output;
  ck_assert(output_file_open(&output, "out", (struct output_options){0}, NULL));
  int nameless = open("lost", O_RDWR | O_CREAT, 0600);
  ck_assert(!unlink("lost") && !fchmod(nameless, 0751));
  ck_assert(dup2(nameless, output.descriptor) >= 0 && !close(nameless));
  ck_assert(output_file_close(&output, output_file_write(&output, "new", 3), NULL));
  struct stat status;
  ck_assert(!stat("out", &status) && (status.st_mode & 0777) == 0751);
  assert_holds("out", "new");
  ck_assert(!unlink("out") && !rmdir(folder));
}
END_TEST

void add_tests(TCase *tests) {
  tcase_add_test(tests, an_unfinished_file_has_no_name);
  tcase_add_test(tests, a_file_that_cannot_be_linked_is_copied);
}
