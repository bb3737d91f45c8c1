/* Cuts a cubin down to one kernel, since the driver's time to load it grows with the whole file. */
#pragma once

#include "elf/cubin.h"

/*
 * A new file, for the caller to free, with the kernel whose code is in section `text` and with all
 * variables. Symbols keep their numbers. NULL if it is not sure that the kernel needs nothing else.
 */
uint8_t *cubin_excerpt(const struct cubin *cubin, size_t text, size_t *size);
