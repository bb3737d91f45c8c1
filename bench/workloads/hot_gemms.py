"""Two seconds of large products, which bring most GPUs to their power limit."""
import time

import torch

matrix = torch.randn(8192, 8192, device="cuda", dtype=torch.bfloat16)
(matrix @ matrix).sum().item()
with torch.cuda.nvtx.range("products"):
    end = time.perf_counter() + 2
    while time.perf_counter() < end:
        for _ in range(10):
            matrix @ matrix
        torch.cuda.synchronize()
