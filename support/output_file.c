#include "support/output_file.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "support/span.h"

enum { LINK_LIMIT = 40, DRAFT_ATTEMPTS = 1000, NEW_FILE_MODE = 0666 };

#define OWN_DESCRIPTORS "/proc/self/fd"

static int errno_unless(bool succeeded) {
  return succeeded ? 0 : errno;
}

static const char *last_component(const char *path) {
  const char *slash = strrchr(path, '/');
  return slash ? slash + 1 : path;
}

/* The path of `name` in the folder that holds `path`. */
static int path_beside(const char *path, const char *name, char out[PATH_MAX]) {
  int folder = name[0] == '/' ? 0 : (int)(last_component(path) - path);
  return snprintf(out, PATH_MAX, "%.*s%s", folder, path, name) < PATH_MAX ? 0 : ENAMETOOLONG;
}

/* The descriptor that a link such as /dev/fd/1 stands for, or -1. */
static int descriptor_behind(const char *link) {
  char folder[PATH_MAX];
  struct stat own, found;
  if (path_beside(link, ".", folder) || stat(folder, &found) || stat(OWN_DESCRIPTORS, &own) ||
      found.st_dev != own.st_dev || found.st_ino != own.st_ino)
    return -1;
  return (int)strtol(last_component(link), NULL, 10);
}

/* Unlike realpath, this follows a link to a file that does not exist yet, and stops at one of our
 * own descriptors: `-o /dev/stdout >>log` must append to the log, not replace it. */
static int follow_links(char path[PATH_MAX], int *inherited) {
  for (int links = 0; links < LINK_LIMIT; links++) {
    char content[PATH_MAX], next[PATH_MAX];
    ssize_t size = readlink(path, content, sizeof content - 1);
    if (size < 0 || (*inherited = descriptor_behind(path)) >= 0) return 0;
    content[size] = '\0';
    if (path_beside(path, content, next)) return ENAMETOOLONG;
    memcpy(path, next, strlen(next) + 1);
  }
  return ELOOP;
}

/* Gives the draft a hidden name: it links the nameless file that is open, or else creates one. */
static int name_draft(output_file *file, mode_t mode) {
  char source[64], name[64];
  (void)snprintf(source, sizeof source, OWN_DESCRIPTORS "/%d", file->descriptor);
  int failure = EEXIST;
  for (int attempt = 0; failure == EEXIST && attempt < DRAFT_ATTEMPTS; attempt++) {
    (void)snprintf(name, sizeof name, ".graphferry-%d-%zu-%d", getpid(), file->serial, attempt);
    if ((failure = path_beside(file->target, name, file->draft))) break;
    if (file->descriptor >= 0) {
      failure = errno_unless(!linkat(AT_FDCWD, source, AT_FDCWD, file->draft, AT_SYMLINK_FOLLOW));
    } else {
      file->descriptor = open(file->draft, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
      failure = errno_unless(file->descriptor >= 0);
    }
  }
  if (failure) file->draft[0] = '\0';
  return failure;
}

/* A file without a name vanishes however the process ends, but not every file system has them. */
static int open_draft(output_file *file, mode_t mode) {
  char folder[PATH_MAX];
  if (path_beside(file->target, ".", folder)) return ENAMETOOLONG;
  if (access(OWN_DESCRIPTORS, F_OK) == 0)
    file->descriptor = open(folder, O_TMPFILE | O_WRONLY | O_CLOEXEC, mode);
  return file->descriptor >= 0 ? 0 : name_draft(file, mode);
}

static int open_replacement(output_file *file, const struct stat *old) {
  if (faccessat(AT_FDCWD, file->target, W_OK, AT_EACCESS) != 0) return errno;
  int failure = open_draft(file, S_IRUSR | S_IWUSR);
  if (failure) return failure;
  /* Only root may give a file away, and some file systems have neither owners nor modes. */
  if (fchown(file->descriptor, old->st_uid, old->st_gid) != 0)
    (void)!fchown(file->descriptor, (uid_t)-1, old->st_gid);
  (void)fchmod(file->descriptor, old->st_mode & ACCESSPERMS);
  return 0;
}

int output_file_open(output_file *file, const char *path) {
  *file = (output_file){.descriptor = -1};
  if (!path[0]) return ENOENT;
  int inherited = text_equal(path, "-") ? STDOUT_FILENO : -1;
  int failure = path_beside("", path, file->target);
  if (!failure && inherited < 0) failure = follow_links(file->target, &inherited);
  if (failure) return failure;

  if (inherited >= 0) {
    file->descriptor = fcntl(inherited, F_DUPFD_CLOEXEC, 0);
  } else {
    struct stat old;
    if (stat(path, &old) != 0) return errno == ENOENT ? open_draft(file, NEW_FILE_MODE) : errno;
    if (S_ISREG(old.st_mode)) return open_replacement(file, &old);
    file->descriptor = open(path, O_WRONLY | O_NOCTTY | O_CLOEXEC);
  }
  file->is_direct = true;
  return errno_unless(file->descriptor >= 0);
}

int output_file_open_in(output_file *file, const char *folder, size_t serial) {
  *file = (output_file){.descriptor = -1, .serial = serial};
  if (snprintf(file->target, PATH_MAX, "%s/", folder) >= PATH_MAX) return ENAMETOOLONG;
  return open_draft(file, NEW_FILE_MODE);
}

static int write_all(int descriptor, span rest) {
  while (rest.size) {
    ssize_t count = write(descriptor, rest.data, rest.size);
    if (count >= 0) {
      rest = span_after(rest, (size_t)count);
    } else if (errno == EAGAIN) {
      (void)poll(&(struct pollfd){.fd = descriptor, .events = POLLOUT}, 1, -1);
    } else if (errno != EINTR) {
      return errno;
    }
  }
  return 0;
}

/* How signals are handled is the host's to say, so the two that a write raises are held back in
 * this thread alone, and then taken off its queue. */
int output_file_write(output_file *file, const void *bytes, size_t size) {
  sigset_t held, hosts;
  (void)sigemptyset(&held);
  (void)sigaddset(&held, SIGPIPE);
  (void)sigaddset(&held, SIGXFSZ);
  (void)pthread_sigmask(SIG_BLOCK, &held, &hosts);
  int failure = write_all(file->descriptor, (span){bytes, size});
  if (failure == EPIPE || failure == EFBIG) (void)sigtimedwait(&held, NULL, &(struct timespec){0});
  (void)pthread_sigmask(SIG_SETMASK, &hosts, NULL);
  return failure;
}

int output_file_end(output_file *file) {
  if (file->descriptor < 0) return 0;
  int failure = file->draft[0] ? 0 : name_draft(file, 0);
  if (failure) return failure;
  failure = errno_unless(close(file->descriptor) == 0); /* NFS reports a full disk only now. */
  file->descriptor = -1;
  return failure;
}

static int put_in_place(output_file *file) {
  int failure = output_file_end(file);
  if (!failure) failure = errno_unless(rename(file->draft, file->target) == 0);
  if (failure) (void)unlink(file->draft);
  file->draft[0] = '\0';
  return failure;
}

/* An interrupt waits, so that it cannot leave the draft behind under its hidden name. */
int output_file_commit(output_file *file) {
  if (file->is_direct) return 0;
  sigset_t all, hosts;
  (void)sigfillset(&all);
  (void)pthread_sigmask(SIG_BLOCK, &all, &hosts);
  int failure = put_in_place(file);
  (void)pthread_sigmask(SIG_SETMASK, &hosts, NULL);
  return failure;
}

void output_file_close(output_file *file) {
  if (file->descriptor >= 0) (void)close(file->descriptor);
  output_file_abandon(file);
}

void output_file_abandon(const output_file *file) {
  if (file->draft[0]) (void)unlink(file->draft);
}
