/* The C library formats and parses numbers in the host's locale, where 0.25 may be "0,25". Between
 * these two calls, this thread does not. */
#ifndef SUPPORT_C_LOCALE_H
#define SUPPORT_C_LOCALE_H

#include <locale.h>

/* Gives the host's locale. The "C" locale is built in, so making it cannot fail. */
static inline locale_t c_locale_enter(void) {
  return uselocale(newlocale(LC_ALL_MASK, "C", NULL));
}

static inline void c_locale_leave(locale_t hosts) {
  freelocale(uselocale(hosts));
}

#endif
