/* Brief work for another core. Unless the process ends first, whoever starts a task waits for it.
 */
#ifndef SUPPORT_TASK_H
#define SUPPORT_TASK_H

#include <pthread.h>
#include <stdbool.h>

/* Start with `{0}`. */
typedef struct task {
  pthread_t thread;
  bool is_running;
} task;

/* False, and `work` is not called, if there is no other core or no thread. It takes no signals. */
bool task_start(task *job, void *(*work)(void *), void *argument);

/* Does nothing for a task that is not running. */
void task_wait(task *job);

#endif
