/*
 * Unwinding takes 200 ns a frame, so it is done once for each stack. That leaves a route: where
 * each return address lay, and what it was. A stack that has the same words there is the same, so
 * knowing it again takes one read for each frame, and no frame pointers. At the first word that
 * differs, a turning leads to another route. Each read is thus in a frame that is known to be live.
 */
#include "agent/stacks/native_frames.h"

#include "agent/process/caller.h"
#include "agent/process/session.h"
#include "agent/stacks/stack_table.h"

#include <string.h>
#include <unwind.h>

enum {
    MOST_FRAMES = 128, /* the innermost are kept */
    MOST_ROUTES = 1 << 13,
};

struct route {
    uint32_t stack, length;
    struct {
        uintptr_t place, word;
    } steps[];
};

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

void routes_free(struct routes *routes) {
    VEC_EACH (route, &routes->all)
        free(*route);
    VEC_FREE(&routes->all);
    map_free(&routes->by_turning);
}

static void keep_route(struct routes *routes, uint64_t turning, const struct unwinding *unwinding,
                       uint32_t stack) {
    for (size_t i = 0; i < unwinding->count; i++)
        if (!holds(unwinding->frames[i].place, unwinding->floor, unwinding->frames[i].returns_to))
            return;
    struct route *route = malloc(sizeof *route + unwinding->count * sizeof *route->steps);
    if (!route || !VEC_PUSH(&routes->all, route)) {
        free(route);
        return;
    }
    route->stack = stack;
    route->length = unwinding->count;
    for (size_t i = 0; i < unwinding->count; i++) {
        route->steps[i].place = unwinding->frames[i].place;
        route->steps[i].word = word_at(unwinding->frames[i].place);
    }
    map_put(&routes->by_turning, turning, (uintptr_t)route);
    if (routes->all.count > MOST_ROUTES)
        routes_free(routes);
}

static __attribute__((noinline)) uint32_t unwind(struct routes *routes, uint64_t turning,
                                                 uintptr_t floor) {
    struct unwinding unwinding = {.floor = floor};
    _Unwind_Backtrace(take_frame, &unwinding);
    uint32_t stack = 0;
    for (size_t i = unwinding.count; i-- > 0;)
        stack = add_frame(stack, unwinding.frames[i].returns_to);
    keep_route(routes, turning, &unwinding, stack);
    return stack;
}

__attribute__((noinline)) uint32_t native_frames_stack(struct routes *routes) {
    uintptr_t floor = (uintptr_t)__builtin_frame_address(0);
    uint64_t turning = floor;
    size_t step = 0;
    for (const uint64_t *found; (found = map_find(&routes->by_turning, turning)); step++) {
        const struct route *route = (const struct route *)(uintptr_t)*found;
        while (step < route->length && word_at(route->steps[step].place) == route->steps[step].word)
            step++;
        if (step >= route->length)
            return route->stack;
        turning = stack_key(stack_key(0, (uintptr_t)&route->steps[step]),
                            word_at(route->steps[step].place));
    }
    uint32_t stack = unwind(routes, turning, floor);
    /* No tail call: `floor` must stay this function's frame. */
    __asm__ volatile("" ::: "memory");
    return stack;
}
