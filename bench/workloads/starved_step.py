"""A training step with five planted faults. Each word given mends one: workers, pin, noitem, nocontig, sdpa."""
import sys
import time

import torch
import torch.nn as nn
import torch.nn.functional as F

MENDS = set(sys.argv[1:])
BATCH, WARM_STEPS, STEPS, WIDTH, HEADS = 64, 3, 10, 512, 8


class Images(torch.utils.data.Dataset):
    def __len__(self) -> int:
        return BATCH * (WARM_STEPS + STEPS + 1)

    def __getitem__(self, index: int) -> tuple[torch.Tensor, int]:
        return torch.randn(3, 128, 128).flip(-1), index % 10


class Block(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.norm1, self.norm2 = nn.LayerNorm(WIDTH), nn.LayerNorm(WIDTH)
        self.qkv, self.out = nn.Linear(WIDTH, 3 * WIDTH), nn.Linear(WIDTH, WIDTH)
        self.up, self.down = nn.Linear(WIDTH, 4 * WIDTH), nn.Linear(4 * WIDTH, WIDTH)

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        q, k, v = self.qkv(self.norm1(x)).view(BATCH, -1, 3, HEADS, WIDTH // HEADS).permute(2, 0, 3, 1, 4)
        if "sdpa" in MENDS:
            heads = F.scaled_dot_product_attention(q, k, v)
        else:
            heads = (q @ k.transpose(-1, -2) / 8).softmax(-1) @ v  # attention
        x = x + self.out(heads.transpose(1, 2).reshape(x.shape))
        hidden = self.up(self.norm2(x))
        if "nocontig" not in MENDS:
            hidden = hidden.transpose(1, 2).contiguous().transpose(1, 2).contiguous()  # layout_copy
        return x + self.down(F.gelu(hidden))


class Model(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.patches, self.head = nn.Conv2d(3, WIDTH, 8, 8), nn.Linear(WIDTH, 10)
        self.blocks = nn.Sequential(*(Block() for _ in range(6)))

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        return self.head(self.blocks(self.patches(x).flatten(2).transpose(1, 2)).mean(1))


def step() -> torch.Tensor:
    x, y = next(batches)  # data_loader
    x, y = x.cuda(non_blocking="pin" in MENDS), y.cuda(non_blocking="pin" in MENDS)  # pageable
    with torch.profiler.record_function("forward"), torch.autocast("cuda", torch.bfloat16):
        loss = F.cross_entropy(model(x), y)
    loss.backward()
    if "noitem" not in MENDS:
        norms.append(sum(p.grad.norm().item() for p in model.parameters()) + loss.item())  # synchronisation
    optimizer.step()
    optimizer.zero_grad()
    return loss


torch.set_num_threads(1)
torch.manual_seed(0)
norms: list[float] = []
model = Model().cuda()
optimizer = torch.optim.AdamW(model.parameters(), 1e-4)
batches = iter(torch.utils.data.DataLoader(Images(), BATCH, num_workers=4 if "workers" in MENDS else 0,
                                           pin_memory="pin" in MENDS))
for _ in range(WARM_STEPS):
    step()
torch.cuda.synchronize()
start = time.perf_counter()
for _ in range(STEPS):
    step()
torch.cuda.synchronize()
print(f"{(time.perf_counter() - start) / STEPS * 1000:.1f} ms a step")
