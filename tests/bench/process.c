/* process RUNS [-STATUS] COMMAND...
 * Prints the command's least CPU nanoseconds, its peak memory in KiB, and its least wall-clock
 * nanoseconds. The command's output is thrown away, and it must exit with at most STATUS, or else
 * 0. */
#include <fcntl.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

static double nanoseconds(struct timeval time) {
  return (double)time.tv_sec * 1e9 + (double)time.tv_usec * 1e3;
}

static double wall_clock(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return (double)now.tv_sec * 1e9 + (double)now.tv_nsec;
}

int main(int argc, char **argv) {
  long runs = argc > 2 ? strtol(argv[1], NULL, 10) : 0;
  bool has_status = argc > 3 && argv[2][0] == '-';
  long expected = has_status ? strtol(argv[2] + 1, NULL, 10) : 0;
  char **command = argv + 2 + has_status;
  double least_cpu = 0;
  double least_wall = 0;
  struct rusage usage = {0};
  for (long run = 0; run < runs; run++) {
    double start = wall_clock();
    pid_t child = fork();
    if (!child) {
      if (dup2(open("/dev/null", O_WRONLY), STDOUT_FILENO) >= 0)
        execvp(*command, command);
      perror(*command);
      _exit(EXIT_FAILURE);
    }
    int status = 0;
    if (child < 0 || wait4(child, &status, 0, &usage) < 0 || !WIFEXITED(status) ||
        WEXITSTATUS(status) > expected) {
      fprintf(stderr, "error: %s failed\n", *command);
      return EXIT_FAILURE;
    }
    double wall = wall_clock() - start;
    double cpu = nanoseconds(usage.ru_utime) + nanoseconds(usage.ru_stime);
    least_cpu = !run || cpu < least_cpu ? cpu : least_cpu;
    least_wall = !run || wall < least_wall ? wall : least_wall;
  }
  printf("%.0f\t%ld\t%.0f\n", least_cpu, usage.ru_maxrss, least_wall);
  return runs > 0 ? EXIT_SUCCESS : 2;
}
