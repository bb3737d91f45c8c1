/* Hears of each tensor that PyTorch's caching allocator hands out, as its own profiler does. */
#pragma once

/* Starts to listen if PyTorch has been loaded since the last look. Cheap if nothing has been. */
void tensors_look_for_pytorch(void);
