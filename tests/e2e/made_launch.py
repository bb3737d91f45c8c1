"""Launches of 100 us with round figures, on a GPU of 100 SMs at 1 GHz. Its roofs allow 100 MB of DRAM in that time."""
from made_report import Report

MB, US = 10 ** 6, 1000
CYCLES = 100 * 100 * US  # of all SMs together
SHAPE = {"grid_x": 10_000, "grid_y": 1, "grid_z": 1, "block_x": 256, "block_y": 1, "block_z": 1, "registers": 32,
         "static_shared_bytes": 0, "dynamic_shared_bytes": 0}
FULL_GPU = {"elapsed_cycles": 100 * US, "elapsed_cycles_ns": 100 * US, "sm_elapsed_cycles": CYCLES,
            "sm_active_cycles": CYCLES, "warp_slot_cycles": 64 * CYCLES, "resident_warp_cycles": 60 * CYCLES}


def make(path):
    report = Report(path)
    report.db.execute("UPDATE devices SET sm_count = 100")
    return report


def busy(issue=0.1, **pipes):
    warps = issue * 4 * CYCLES
    return {"warp_instructions": warps, "working_warp_instructions": warps, "lane_instructions": 32 * warps,
            "working_lane_instructions": 32 * warps} | {
        f"{pipe}_pipe_cycles": share * 4 * CYCLES for pipe, share in pipes.items()}


def traffic(read=0, write=0):
    """Coalesced, and never used again."""
    return {f"{level}_{way}_bytes": amount for level in ("requested", "sector", "unique", "l2", "dram")
            for way, amount in (("read", read), ("write", write))} | {
        "global_load_requests": read / 128, "global_store_requests": write / 128,
        "global_wavefronts": (read + write) / 128}


def conflicts(load, ways):
    return {"shared_wavefronts": load * CYCLES, "shared_wavefronts_ideal": load * CYCLES / ways}


def waits(**shares):
    shares["other"] = 1 - sum(shares.values())
    return {f"wait_{cause}_cycles": share * 1000 for cause, share in shares.items()}


def launch(report, name="k", time_ns=100 * US, counts=None, shape=None, **row):
    if counts is not None:
        counts = {key: round(value) if isinstance(value, float) else value
                  for key, value in (FULL_GPU | busy() | counts).items()}
    report.launch(name, time_ns, counts, shape_id=report.add("shapes", **SHAPE | (shape or {})), **row)
