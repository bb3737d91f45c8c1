#include "text/digits.h"

#include <math.h>
#include <stdbool.h>
#include <stdlib.h>

enum {
    PRECISION = 6,
    LEAST_EXPONENT = -4, /* of a number that is written without one */
};

/* All are exact. */
static const double powers[] = {1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                1e8,  1e9,  1e10, 1e11, 1e12, 1e13, 1e14, 1e15,
                                1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22};

/* With a point before the last `decimals` digits, less the zeros at their end. */
static void write_fixed(FILE *out, uint64_t number, int decimals) {
    char text[24], *end = text + sizeof text, *start = end;
    for (; decimals && number % 10 == 0; decimals--)
        number /= 10;
    do {
        *--start = (char)('0' + number % 10);
        number /= 10;
        if (--decimals == 0)
            *--start = '.';
    } while (number || decimals >= 0);
    while (start < end)
        fputc_unlocked(*start++, out);
}

void digits_write_whole(FILE *out, uint64_t number) {
    write_fixed(out, number, 0);
}

/* False where a double's arithmetic cannot be sure of them, as near a tie. */
static bool find_digits(double number, uint64_t *digits, int *exponent) {
    if (!(number > 1e-16 && number < 1e26))
        return false;
    *exponent = (int)floor(log10(number));
    int shift = PRECISION - 1 - *exponent;
    double scaled = shift < 0 ? number / powers[-shift] : number * powers[shift];
    *digits = (uint64_t)(scaled + 0.5);
    return scaled >= powers[PRECISION - 1] && scaled < powers[PRECISION] - 1 &&
           fabs(scaled - (double)*digits) < 0.4999;
}

void digits_write_real(FILE *out, double number) {
    uint64_t digits;
    int exponent;
    if (number == 0 && !signbit(number)) {
        fputc_unlocked('0', out);
    } else if (!find_digits(number, &digits, &exponent)) {
        fprintf(out, "%.*g", PRECISION, number);
    } else if (exponent >= LEAST_EXPONENT && exponent < PRECISION) {
        write_fixed(out, digits, PRECISION - 1 - exponent);
    } else {
        write_fixed(out, digits, PRECISION - 1);
        fputs_unlocked(exponent < 0 ? "e-" : "e+", out);
        fputc_unlocked('0' + abs(exponent) / 10, out);
        fputc_unlocked('0' + abs(exponent) % 10, out);
    }
}
