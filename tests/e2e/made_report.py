"""Reports made straight from the schema, and a way to run `cuprobe report` on them."""
import csv
import io
import json
import os
import re
import sqlite3
import subprocess
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
CUPROBE = Path(os.environ.get("CUPROBE_BUILD", ROOT / "build/checked")).resolve() / "cuprobe"

# Round numbers, so that a test's shares can be worked out by eye: 1e12 a second is 1000 a nanosecond.
ROOFS = {"dram": 1e12, "l2": 3e12, "l1": 1e13, "fp32": 1e13, "fp64": 1e12, "dp4a": 4e13,
         "tensor_bf16": 1e14, "tensor_fp16_acc16": 2e14, "tensor_fp16_acc32": 1e14}
NO_BYTES = {f"{kind}_{way}_bytes": None for kind in ("requested", "sector", "unique") for way in ("read", "write")}
TABLE = (ROOT / "src/metrics/table.def").read_text()
STORED_METRICS = re.findall(r'^STORED\(\w+, "(\w+)", "\w+", WORK, \w+, (\w+)', TABLE, re.M)
PASS_OF = {name: pass_.lower() for name, pass_ in re.findall(r'^STORED\(\w+, "(\w+)", "\w+", (\w+),', TABLE, re.M)}
TMA = NO_BYTES | {"gaps": "bulk_copy"}


def run(*arguments, **options):
    options.setdefault("stdout", subprocess.PIPE)
    return subprocess.run([CUPROBE, "report", *arguments], stderr=subprocess.PIPE, encoding="utf-8", timeout=120,
                          **options)


def refusal(*arguments, status=1, **options):
    """The one line of a command that must fail without any output."""
    result = run(*arguments, **options)
    assert (result.returncode, result.stdout or "", result.stderr.count("\n")) == (status, "", 1), result.stderr
    assert result.stderr.startswith("cuprobe: ")
    return result.stderr


def reference_launches(workload):
    with open(ROOT / f"tests/gpu/reference/ncu-h200-{workload}.csv") as file:
        return list(csv.DictReader(file))[1:]


class Report:
    def __init__(self, path, mode="roofline", roofs=ROOFS):
        self.path = path
        self.db = sqlite3.connect(path, isolation_level=None)
        self.db.executescript("PRAGMA synchronous = OFF; PRAGMA journal_mode = OFF;"
                              + (ROOT / "src/store/schema.sql").read_text())
        self.metrics = {name: self.add("sample_metrics", name=name, unit="", pass_="work", provenance="exact",
                                       level=level.lower()) for name, level in STORED_METRICS}
        self.kernels = {}
        self.add("runs", mode=mode, command="./app --fast", exit_code=0)
        self.add("processes", run_id=1, pid=77, complete=1, dropped_records=0)
        self.add_device("Test GPU", roofs)

    def add(self, table, **row):
        """Bytes are stored as text, valid or not."""
        places = ", ".join("CAST(? AS TEXT)" if isinstance(value, bytes) else "?" for value in row.values())
        columns = ", ".join(column.rstrip("_") for column in row)
        return self.db.execute(f"INSERT INTO {table} ({columns}) VALUES ({places})", [*row.values()]).lastrowid

    def metric(self, name):
        if name not in self.metrics:
            self.metrics[name] = self.add("sample_metrics", name=name, unit="", pass_=PASS_OF[name], provenance="exact",
                                          level="launch")
        return self.metrics[name]

    def add_counts(self, counts):
        """A set of one sample, with the same id. Metrics that `counts` does not name are 0, but for those of
        the passes beside `work` of which it names none. `missing` has the reasons of passes that did not run."""
        sample = self.add("samples", pass_="work", gaps=counts.get("gaps"))
        self.add("sample_set_members", set_id=self.add("sample_sets", id=sample), sample_id=sample)
        assert set(counts) <= {*PASS_OF, "gaps", "partial", "missing"}
        passes = {"work"} | {PASS_OF[name] for name in counts if name in PASS_OF}
        for pass_, reason in counts.get("missing", {}).items():
            self.add("sample_set_members", set_id=sample, sample_id=self.add(
                "samples", id=-sample * 10 - sorted({*PASS_OF.values()}).index(pass_), pass_=pass_, reason=reason))
        self.db.executemany("INSERT INTO sample_values VALUES (?, ?, ?, ?)", [
            (sample, self.metric(name), counts.get(name, 0), name in counts.get("partial", "").split())
            for name, pass_ in PASS_OF.items() if pass_ in passes and counts.get(name, 0) is not None])
        return sample

    def add_line(self, line, counts, sample_id=1, kernel_id=1, file_id=1, **row):
        site = self.add("sites", kernel_id=kernel_id, file_id=file_id, line=line, **row)
        for name, value in counts.items():
            self.add("site_values", sample_id=sample_id, site_id=site, metric_id=self.metric(name), value=value)

    def add_device(self, name, roofs):
        device = self.add("devices", name=name, compute_major=9, compute_minor=0)
        for roof, per_second in roofs.items():
            self.add("roofs", device_id=device, name=roof, per_second=per_second)
        return device

    def launch(self, name, time_ns=1000, counts=None, reason=None, code_hash="00000000000000aa", **row):
        if (name, code_hash) not in self.kernels:
            self.kernels[name, code_hash] = self.add("kernels", mangled_name=name, code_hash=code_hash)
        if counts is not None:
            row = {"counts_id": self.add_counts(counts), "counts_source": "counted"} | row
        if time_ns is not None:
            row |= {"time_ns": time_ns, "time_source": "undisturbed"}
        if reason:
            row["reason_id"] = self.add("texts", text=reason)
        self.add("launches", kernel_id=self.kernels[name, code_hash], **{"device_id": 1, "process_id": 1} | row)

    def range(self, name, start_ns, end_ns, domain=None, **row):
        self.add("ranges", name_id=self.add("texts", text=name), domain_id=domain and self.add("texts", text=domain),
                 start_ns=start_ns, time_ns=end_ns - start_ns,
                 **{"process_id": 1, "thread": 77, "kind": "push_pop"} | row)

    def text(self, *options):
        result = run(self.path, *options)
        assert (result.returncode, result.stderr) == (0, "")
        return result.stdout

    def csv(self, *options):
        return list(csv.DictReader(io.StringIO(self.text("--format", "csv", *options))))

    def json(self, *options):
        return json.loads(self.text("--format", "json", *options))

    def add_reference(self, workload):
        """Real names and times, with ncu's figures standing in for counts."""
        for launch in reference_launches(workload):
            def metric(name):
                return int(launch[name + ".sum"].replace(",", ""))
            counts = {precision + op: metric(f"smsp__sass_thread_inst_executed_op_{precision}{op}_pred_on")
                      for precision in "fd" for op in ("add", "mul", "fma")}
            counts |= {"tensor_bf16": metric("sm__ops_path_tensor_src_bf16_dst_fp32"),
                       "tensor_fp16_acc32": metric("sm__ops_path_tensor_src_fp16"),
                       "sector_read_bytes": 32 * metric("l1tex__t_sectors_pipe_lsu_mem_global_op_ld"),
                       "sector_write_bytes": 32 * metric("l1tex__t_sectors_pipe_lsu_mem_global_op_st"),
                       "unique_read_bytes": metric("dram__bytes_read")}
            counts["unique_write_bytes"] = counts["sector_write_bytes"]
            self.launch(launch["Kernel Name"], metric("gpu__time_duration"),
                        counts | (TMA if counts["tensor_bf16"] else {}))
