"""A loop that keeps its graph, and so 5.6 GB. With an argument it goes on until the GPU is full."""
import sys

import torch

weight = torch.randn(4096, 4096, device="cuda", requires_grad=True)
kept = []
for _ in range(sys.maxsize if sys.argv[1:] else 20):
    kept.append((torch.randn(8192, 4096, device="cuda") @ weight).relu().sum())
torch.cuda.synchronize()
print(torch.cuda.max_memory_allocated(), torch.cuda.max_memory_reserved())
