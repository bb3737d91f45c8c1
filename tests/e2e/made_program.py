"""A report with a host's side: calls, stacks and samples. Times are microseconds."""
from made_report import Report

US = 1000


class Program(Report):
    def __init__(self, path):
        super().__init__(path, "trace", {})
        self.known = {}

    def once(self, table, **row):
        key = table, *row.items()
        if key not in self.known:
            self.known[key] = self.add(table, **row)
        return self.known[key]

    def text_id(self, text):
        return text and self.once("texts", text=text)

    def stack(self, *frames):
        """Each is a line of app.py (or, below 0, of a library), a framework's path, or an operator and its shapes."""
        stack = None
        for frame in frames:
            if isinstance(frame, int):
                row = {"kind": "python", "owner": "library" if frame < 0 else "user", "line": abs(frame),
                       "path_id": self.text_id("/library.py" if frame < 0 else "/app.py"),
                       "function_id": self.text_id("step")}
            elif isinstance(frame, str):
                row = {"kind": "python", "owner": "framework", "path_id": self.text_id(frame), "line": 1}
            else:
                row = {"kind": "backward" if "Backward" in frame[0] else "operator", "owner": "framework",
                       "function_id": self.text_id(frame[0]), "detail_id": self.text_id(frame[1])}
            stack = self.once("stacks", caller_id=stack, frame_id=self.once("frames", **row))
        return stack

    def call(self, name, start, end, *frames, thread=77):
        self.add("calls", process_id=1, name_id=self.text_id(name), start_ns=start * US, time_ns=(end - start) * US,
                 thread=thread, stack_id=self.stack(*frames))

    def kernel(self, called, start, end, *frames, name="k", thread=77):
        self.call("cudaLaunchKernel", called, called + 1, *frames, thread=thread)
        self.launch(name, (end - start) * US, call_ns=called * US, start_ns=start * US, thread=thread,
                    stack_id=self.stack(*frames))

    def copy(self, called, start, end, kind, size, *frames):
        self.add("transfers", process_id=1, device_id=1, kind=kind, bytes=size, pageable=1, call_ns=called * US,
                 start_ns=start * US, time_ns=(end - start) * US, thread=77, stack_id=self.stack(*frames))

    def sample(self, start, end, *frames):
        self.add("host_samples", process_id=1, thread=77, start_ns=start * US, time_ns=(end - start) * US,
                 stack_id=self.stack(*frames))

    def idle(self):
        return {(row["cause"], row["line"]): row["idle_ns"] // US for row in self.json("--by", "idle")["idle"]}

    def advice(self):
        return [(row["rule"], int(row["call_site"].split(":")[1]), row["stake_ns"] // US)
                for row in self.json()["advice"]]
