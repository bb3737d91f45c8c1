/* Makes one module of the files that were compiled with -rdc and linked. */
#pragma once

#include <stddef.h>

/* For the caller to free; NULL if memory runs out. A file that cannot be read is left out. */
char *ptx_join(char *const *files, size_t count);
