/* How an instruction reaches shared memory, as far as its banks care. */
#pragma once

#include "sass/decode.h"

/* A uniform register in the address moves all lanes alike, so it is left out. */
struct shared_access {
    uint8_t base, scale; /* the address is base * scale + offset */
    int32_t offset;
    uint8_t bytes; /* for each address; 0 if it is no such instruction */
    uint8_t lanes; /* so many, from the first, give an address */
    bool is_plain_load, stores;
    bool takes_turns; /* lanes with one address do not share a pass */
};

struct shared_access sass_shared_access_of(const struct sass_instruction *instruction);
