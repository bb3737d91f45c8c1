/* What an entry of a call stack stands for, in spools and in reports. */
#pragma once

enum frame_kind {
    FRAME_PYTHON,
    FRAME_NATIVE,
    FRAME_MODULE,   /* of PyTorch. Function: its class. Detail: its name in the model */
    FRAME_OPERATOR, /* detail: the shapes of its inputs */
    FRAME_BACKWARD, /* a node of autograd. Its callers are those of the forward operator */
    FRAME_KIND_COUNT
};

/* Whose code a frame is. A call site is the innermost frame of the highest of these but the first.
 */
enum frame_owner {
    OWNER_FRAMEWORK,
    OWNER_LIBRARY, /* another installed package, or native code without lines */
    OWNER_USER,
    OWNER_COUNT
};
