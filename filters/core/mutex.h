/* What the library needs of threads. platform.c supplies it, also where there are none. */
#ifndef FL_MUTEX_H
#define FL_MUTEX_H

#include <stdbool.h>

#if defined(__wasm__) && !defined(_REENTRANT)
#define FL_NO_THREADS
typedef char fl_mutex;
#else
#include <pthread.h>
typedef pthread_mutex_t fl_mutex;
#endif

bool fl_mutex_init(fl_mutex *mutex);
void fl_mutex_destroy(fl_mutex *mutex);
void fl_mutex_lock(fl_mutex *mutex);
void fl_mutex_unlock(fl_mutex *mutex);

/* A number that threads which run at the same moment seldom share. It may change at any time. */
unsigned fl_processor(void);

/* One turn of waiting for another thread: longer, and kinder to it, as `turn` counts up from 0. */
void fl_back_off(unsigned turn);

#endif
