/*
 * Unwinding takes 200 ns a frame, so it is done once for each stack. That leaves a route: from a
 * stack pointer, where the next return address lies, for each return address found so far.
 * Following a route reads one word of each live frame, and needs no frame pointers.
 */
#include "agent/stacks/native_frames.h"

#include "agent/process/caller.h"
#include "agent/process/session.h"
#include "agent/stacks/stack_table.h"

#include <string.h>
#include <unwind.h>

enum {
    MOST_FRAMES = 128, /* the innermost are kept */
    MOST_ROUTE_STEPS = 1 << 18,
};

/* In a route, this marks the stack's number. All else is the place of a return address. */
#define ROUTE_END (UINT64_C(1) << 63)

struct unwinding {
    uintptr_t floor; /* frames below it are the unwinder's */
    size_t count;
    struct {
        uintptr_t returns_to, place;
    } frames[MOST_FRAMES];
    uintptr_t frame_pointer; /* of the frame before */
};

static _Unwind_Reason_Code take_frame(struct _Unwind_Context *context, void *argument) {
    struct unwinding *unwinding = argument;
    uintptr_t address = _Unwind_GetIP(context), stack_pointer = _Unwind_GetCFA(context);
#ifdef __aarch64__
    uintptr_t place = unwinding->frame_pointer + sizeof place;
    unwinding->frame_pointer = _Unwind_GetGR(context, 29);
#else
    uintptr_t place = stack_pointer - sizeof place;
#endif
    if (!address)
        return _URC_END_OF_STACK;
    if (stack_pointer > unwinding->floor) {
        unwinding->frames[unwinding->count].returns_to = address;
        unwinding->frames[unwinding->count++].place = place < stack_pointer ? place : 0;
    }
    return unwinding->count < MOST_FRAMES ? _URC_NO_REASON : _URC_END_OF_STACK;
}

static __attribute__((no_sanitize("address"))) uintptr_t word_at(uintptr_t place) {
    return *(const volatile uintptr_t *)place;
}

static uint32_t add_frame(uint32_t caller, uintptr_t returns_to) {
    uint32_t stack;
    if (stack_table_find(caller, returns_to, &stack))
        return stack;
    struct code_place place = caller_place((const void *)(returns_to - 1));
    stack = caller_only_passes_calls_on(basename(place.path))
                ? caller
                : stack_table_push(caller, (struct spool_stack){.kind = FRAME_NATIVE,
                                                                .file = session_text(place.path),
                                                                .offset = place.offset});
    return stack_table_alias(caller, returns_to, stack);
}

/* The top bits of a return address may hold its signature. */
static bool holds(uintptr_t place, uintptr_t floor, uintptr_t returns_to) {
    return place >= floor && (word_at(place) ^ returns_to) << 16 == 0;
}

/* The last step goes in first, so that a lack of memory leaves no route without an end. */
static void keep_route(struct map *routes, const struct unwinding *unwinding, uint32_t stack) {
    uint64_t keys[MOST_FRAMES + 1] = {unwinding->floor};
    for (size_t i = 0; i < unwinding->count; i++) {
        uintptr_t place = unwinding->frames[i].place;
        if (!holds(place, unwinding->floor, unwinding->frames[i].returns_to))
            return;
        keys[i + 1] = stack_key(keys[i], word_at(place));
    }
    if (routes->count > MOST_ROUTE_STEPS)
        map_free(routes);
    bool kept = map_put(routes, keys[unwinding->count], ROUTE_END | stack);
    for (size_t i = unwinding->count; kept && i-- > 0;)
        kept = map_put(routes, keys[i], unwinding->frames[i].place);
}

static __attribute__((noinline)) uint32_t unwind(struct map *routes, uintptr_t floor) {
    struct unwinding unwinding = {.floor = floor};
    _Unwind_Backtrace(take_frame, &unwinding);
    uint32_t stack = 0;
    for (size_t i = unwinding.count; i-- > 0;)
        stack = add_frame(stack, unwinding.frames[i].returns_to);
    keep_route(routes, &unwinding, stack);
    return stack;
}

__attribute__((noinline)) uint32_t native_frames_stack(struct map *routes) {
    uintptr_t floor = (uintptr_t)__builtin_frame_address(0);
    uint64_t key = floor;
    for (const uint64_t *step; (step = map_find(routes, key)); key = stack_key(key, word_at(*step)))
        if (*step & ROUTE_END)
            return (uint32_t)*step;
    uint32_t stack = unwind(routes, floor);
    /* No tail call: `floor` must stay this function's frame. */
    __asm__ volatile("" ::: "memory");
    return stack;
}
