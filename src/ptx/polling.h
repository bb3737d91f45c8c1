/* Finds the loops of a kernel's PTX that may wait for another kernel or the host. */
#pragma once

#include "ptx/routines.h"
#include "sass/program.h"

/* Gives `program` a step for each statement, of which only `is_polling` means anything, and says
 * whether it may spin. False if memory runs out. Clear `program` afterwards. */
bool ptx_find_polling(const struct ptx_routines *routines, struct sass_program *program);
