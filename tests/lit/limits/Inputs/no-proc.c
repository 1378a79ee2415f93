/* Preloaded, this hides /proc, so that an unfinished file must have a name, as it must on NFS. */
#include <unistd.h>

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name)
int access(const char *path, int mode) {
  (void)path, (void)mode;
  return -1;
}
