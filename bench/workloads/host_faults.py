"""Loops that each keep the GPU waiting in one way, and kernels whose line is not where they are launched."""
import time

import numpy
import torch
import torch.nn as nn
from torch.utils.checkpoint import checkpoint

x = torch.randn(4096, 4096, device="cuda")
ROUNDS = range(20)
for _ in ROUNDS:
    y = x.exp()
    data = numpy.sort(numpy.random.rand(400_000))  # host_work
    time.sleep(0)
for _ in ROUNDS:
    y = x.sin()
    del y
    torch.cuda.empty_cache()  # allocation
for _ in range(1000):
    if x[0].sum() > 1e9:  # synchronisation
        break
for _ in range(1000):
    y = x[0] + torch.tensor([1.0], device="cuda")  # blocking_copy

graph = torch.cuda.CUDAGraph()
with torch.cuda.graph(graph):
    y = x.cos()  # first captured
    y = y.cos()  # second captured
for _ in range(3):
    graph.replay()

weight = torch.randn(256, 256, device="cuda", requires_grad=True)
loss = weight.tanh().sum()  # forward
loss.backward()
layers = nn.Sequential(nn.Linear(256, 256), nn.Softplus()).cuda()
for reentrant in (False, True):
    checkpoint(layers, weight, use_reentrant=reentrant).sum().backward()
# Asked for shapes, PyTorch's observer would print errors for these two.
nested = torch.nested.nested_tensor([x[0], x[1, :5]], layout=torch.jagged) * 2
print(torch.compile(lambda t: t.sin() + 1, dynamic=True, backend="aot_eager")(x[0]).shape)
