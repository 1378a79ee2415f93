#include "tests/support/messages.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include "support/input.h"

/* Each test runs in an empty folder of its own. */
static int enter_folder(void **state) {
  char folder[] = "/tmp/graphferry-test-XXXXXX";
  return mkdtemp(folder) && chdir(folder) == 0 ? arena_setup(state) : -1;
}

static int remove_entry(const char *path, const struct stat *about, int kind, struct FTW *walk) {
  (void)about, (void)kind, (void)walk;
  return remove(path);
}

static int leave_folder(void **state) {
  char folder[PATH_MAX];
  if (!getcwd(folder, sizeof folder)) return -1;
  return nftw(folder, remove_entry, 4, FTW_DEPTH | FTW_PHYS) | arena_teardown(state);
}

#define folder_test(function) cmocka_unit_test_setup_teardown(function, enter_folder, leave_folder)

/* A bare chroot has none. */
static void need_proc(void) {
  if (access("/proc/self/fd", F_OK) != 0) skip();
}

static int file_count(void) {
  struct dirent **entries;
  int count = scandir(".", &entries, NULL, NULL);
  for (int i = 0; i < count; i++) free(entries[i]);
  free((void *)entries);
  return count - 2;
}

static graphferry_output *start(const char *path, span bytes, int expected_failure) {
  graphferry_output *output = NULL;
  assert_ok(graphferry_output_open(path, &output, &error));
  graphferry_sink sink = graphferry_output_sink(output);
  assert_int_equal(sink.write(sink.user, bytes.data, bytes.size), expected_failure);
  return output;
}

static void save(const char *path, span bytes) {
  assert_ok(graphferry_output_commit(start(path, bytes, 0), &error));
}

static span raw(arena *memory, const char *path) {
  span bytes;
  assert_ok(input_map(memory, path, &bytes, &error));
  return bytes;
}

static void replaces_a_file_only_on_commit(void **state) {
  save("a", BYTES("old"));
  assert_int_equal(chmod("a", 0640), 0);
  graphferry_output_discard(start("a", BYTES("dropped"), 0));
  graphferry_output *output = start("a", BYTES("new"), 0);
  span old = raw(*state, "a");
  assert_ok(graphferry_output_commit(output, &error));
  assert_span_equal(old, BYTES("old"));
  assert_span_equal(raw(*state, "a"), BYTES("new"));
  struct stat about;
  assert_int_equal(stat("a", &about), 0);
  assert_int_equal(about.st_mode & 0777, 0640);
  assert_int_equal(file_count(), 1);
}

static void an_unfinished_file_has_no_name(void **state) {
  (void)state;
  need_proc();
  int probe = open(".", O_TMPFILE | O_WRONLY, 0600);
  if (probe < 0) skip();
  assert_int_equal(close(probe), 0);
  graphferry_output *output = start("a", BYTES("half"), 0);
  assert_int_equal(file_count(), 0);
  graphferry_output_discard(output);
}

static void writes_through_links(void **state) {
  assert_int_equal(mkdir("d", 0700) | symlink("d/second", "first") | symlink("real", "d/second"),
                   0);
  save("first", BYTES("created"));
  save("first", BYTES("replaced"));
  assert_span_equal(raw(*state, "d/real"), BYTES("replaced"));
}

static void appends_to_an_inherited_descriptor(void **state) {
  need_proc();
  save("log", BYTES("one"));
  int log = open("log", O_WRONLY | O_APPEND);
  save(arena_format(*state, "/dev/fd/%d", log), BYTES(" two"));
  assert_int_equal(close(log), 0);
  assert_span_equal(raw(*state, "log"), BYTES("one two"));
}

static void pipes_are_written_and_read_directly(void **state) {
  need_proc();
  int ends[2];
  assert_int_equal(pipe(ends), 0);
  save(arena_format(*state, "/dev/fd/%d", ends[1]), BYTES("piped"));
  assert_int_equal(close(ends[1]), 0);
  assert_span_equal(raw(*state, arena_format(*state, "/dev/fd/%d", ends[0])), BYTES("piped"));
  assert_int_equal(close(ends[0]), 0);
}

static void a_closed_pipe_is_an_error_and_no_signal(void **state) {
  (void)state;
  assert_true(signal(SIGPIPE, SIG_DFL) != SIG_ERR);
  assert_int_equal(mkfifo("pipe", 0600), 0);
  int reader = open("pipe", O_RDONLY | O_NONBLOCK);
  graphferry_output *output = start("pipe", BYTES("heard"), 0);
  assert_int_equal(close(reader), 0);
  graphferry_sink sink = graphferry_output_sink(output);
  assert_int_equal(sink.write(sink.user, "x", 1), EPIPE);
  assert_int_equal(graphferry_output_commit(output, NULL), GRAPHFERRY_IO_FAILED);
}

static void a_failed_write_cannot_be_committed(void **state) {
  (void)state;
  struct rlimit before;
  assert_int_equal(getrlimit(RLIMIT_FSIZE, &before), 0);
  assert_int_equal(setrlimit(RLIMIT_FSIZE, &(struct rlimit){2, before.rlim_max}), 0);
  graphferry_output *output = start("a", BYTES("too long"), EFBIG);
  assert_int_equal(setrlimit(RLIMIT_FSIZE, &before), 0);
  assert_int_equal(graphferry_output_commit(output, NULL), GRAPHFERRY_IO_FAILED);
  assert_int_equal(file_count(), 0);
}

static void says_why_a_path_cannot_be_used(void **state) {
  graphferry_error error;
  graphferry_output *output;
  span bytes;
  assert_int_equal(symlink("loop", "loop"), 0);
  static const char *const rows[][2] = {
      {"none/a", "No such file"}, {".", "Is a directory"}, {"loop", "symbolic links"}};
  for (size_t i = 0; i < COUNT_OF(rows); i++) {
    assert_int_equal(graphferry_output_open(rows[i][0], &output, &error), GRAPHFERRY_IO_FAILED);
    assert_contains(error.message, rows[i][1]);
  }
  assert_int_equal(input_read(*state, ".", &bytes, &error), GRAPHFERRY_IO_FAILED);
  assert_contains(error.message, "folder");
}

static void gzip_comes_back_and_has_no_time(void **state) {
  enum { SIZE = 300000 };
  char *noise = arena_alloc(*state, SIZE, 1);
  uint64_t seed = 1;
  for (size_t i = 0; i < SIZE; i++) noise[i] = (char)test_random(&seed, 256);
  save("a.gz", (span){noise, SIZE});
  assert_memory_equal(raw(*state, "a.gz").data, "\x1F\x8B\x08\0\0\0\0\0", 8);
  span bytes;
  assert_ok(input_read(*state, "a.gz", &bytes, &error));
  assert_span_equal(bytes, (span){noise, SIZE});
}

/* What `printf a | gzip` gives, in two halves around the first byte of its checksum. */
#define GZIP_START "\x1F\x8B\x08\0\0\0\0\0\0\x03\x4B\x04\0"
#define GZIP_END "\xBE\xB7\xE8\x01\0\0\0"
#define GZIP_A GZIP_START "\x43" GZIP_END

static void reads_every_gzip_member_and_checks_each(void **state) {
  span bytes = BYTES(GZIP_A GZIP_A "\0\0");
  assert_ok(input_inflate(*state, &bytes, &error));
  assert_span_equal(bytes, BYTES("aa"));
  struct {
    span bytes;
    const char *why;
  } rows[] = {{BYTES(GZIP_A GZIP_START), "truncated"},
              {BYTES(GZIP_START "\x44" GZIP_END), "damaged"},
              {BYTES(GZIP_A "junk"), "followed by 4 bytes"}};
  for (size_t i = 0; i < COUNT_OF(rows); i++) {
    graphferry_error error;
    assert_int_equal(input_inflate(*state, &rows[i].bytes, &error), GRAPHFERRY_MALFORMED);
    assert_contains(error.message, rows[i].why);
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      folder_test(replaces_a_file_only_on_commit),
      folder_test(an_unfinished_file_has_no_name),
      folder_test(writes_through_links),
      folder_test(appends_to_an_inherited_descriptor),
      folder_test(pipes_are_written_and_read_directly),
      folder_test(a_closed_pipe_is_an_error_and_no_signal),
      folder_test(a_failed_write_cannot_be_committed),
      folder_test(says_why_a_path_cannot_be_used),
      folder_test(gzip_comes_back_and_has_no_time),
      folder_test(reads_every_gzip_member_and_checks_each),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
