/* Numbers as printf writes them, for where it would take most of the time. */
#pragma once

#include <stdint.h>
#include <stdio.h>

void digits_write_whole(FILE *out, uint64_t number);
/* As "%.6g". */
void digits_write_real(FILE *out, double number);
