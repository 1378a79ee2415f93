#include "support/task.h"

#include <sched.h>
#include <signal.h>

enum { STACK_SIZE = 256 << 10 }; /* The usual size would count against a limit on memory. */

/* Left to itself, a scheduler may keep a short-lived thread on the core of its parent. */
static bool keep_to_other_cores(pthread_attr_t *attributes) {
  cpu_set_t cores;
  int here = sched_getcpu();
  if (here < 0 || sched_getaffinity(0, sizeof cores, &cores) != 0) return false;
  CPU_CLR((size_t)here, &cores);
  return CPU_COUNT(&cores) && pthread_attr_setaffinity_np(attributes, sizeof cores, &cores) == 0;
}

bool task_start(task *job, void *(*work)(void *), void *argument) {
  pthread_attr_t attributes;
  sigset_t all; /* A host's handlers expect to run on its own threads. */
  if (pthread_attr_init(&attributes) != 0) return false;
  job->is_running = keep_to_other_cores(&attributes) &&
                    pthread_attr_setstacksize(&attributes, STACK_SIZE) == 0 &&
                    sigfillset(&all) == 0 && pthread_attr_setsigmask_np(&attributes, &all) == 0 &&
                    pthread_create(&job->thread, &attributes, work, argument) == 0;
  (void)pthread_attr_destroy(&attributes);
  return job->is_running;
}

void task_wait(task *job) {
  if (job->is_running) (void)pthread_join(job->thread, NULL);
  job->is_running = false;
}
