"""Makes PyTorch open an NVTX range around each operator. `cuprobe --pytorch` runs it as sitecustomize.

It enters every Python that the program starts, however old, so it imports nothing that Python has not
loaded already, and prints nothing: it leaves its notes beside itself, for pytorch.c to read.
"""
import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from importlib.machinery import ModuleSpec
    from types import ModuleType
    from typing import Any, Callable

FOLDER = os.path.dirname(__file__)


def leave_note(name: str, text: str = "") -> None:
    try:
        with open(os.path.join(FOLDER, "pytorch-" + name), "wb") as note:
            note.write(text.encode("utf-8", "replace"))
    except OSError:
        pass  # The process has outlived cuprobe.


class Observer:
    """PyTorch's NVTX observer. It is on for each thread apart, and autograd's threads inherit it."""

    def __init__(self, torch: "Any") -> None:
        import threading
        self.thread = threading.local()
        self.enable, self.disable = torch.autograd._enable_profiler, torch.autograd._disable_profiler
        self.is_taken = torch.autograd._profiler_enabled
        # Not emit_nvtx, which starts CUDA: the program could then no longer fork or choose its GPUs.
        kinds = torch._C._profiler
        self.configs = {shapes: kinds.ProfilerConfig(kinds.ProfilerState.NVTX, shapes, False, False, False, False,
                                                     kinds._ExperimentalConfig()) for shapes in (False, True)}
        self.wants_shapes = False

    def start(self, with_shapes: bool = True) -> None:
        try:
            if not self.is_taken():
                self.thread.has_shapes = with_shapes and self.wants_shapes
                self.enable(self.configs[self.thread.has_shapes], set())
                self.thread.is_on = True
        except Exception as error:
            leave_note("failed", str(error))

    def stop(self) -> None:
        try:
            if vars(self.thread).pop("is_on", False):
                self.disable()
        except Exception as error:
            leave_note("failed", str(error))

    def drop_shapes(self) -> bool:
        """In this thread. False if it had none."""
        if not (vars(self.thread).get("is_on") and self.thread.has_shapes):
            return False
        self.stop()
        self.start(with_shapes=False)
        return True

    def around(self, run: "Callable[..., None]") -> "Callable[..., None]":
        def observed(thread: object) -> None:
            self.start()
            try:
                run(thread)
            finally:
                self.stop()
        return observed

    def giving_way(self, function: "Callable[..., Any]") -> "Callable[..., Any]":
        """A thread takes one profiler at a time, so the program's own gets it for as long as it runs."""
        def switch(*arguments: object, **options: object) -> "Any":
            leave_note("gave-way")
            self.stop()
            try:
                return function(*arguments, **options)
            finally:
                self.start()
        return switch


class Shapes:
    """Has the observer give the shapes of operators' inputs, as long as that is harmless.

    It would print an error for each tensor that is nested or has symbolic sizes, so the first sign of either ends it.
    It also keeps a table without a lock, which the threads of a backward pass must not share.
    """

    def __init__(self, torch: "Any", observer: Observer) -> None:
        self.observer = observer
        self.undoings: "list[Callable[[], None]]" = []
        try:
            self.wrap(torch.autograd, "_engine_run_backward", self.without_shapes)
            self.wrap(torch._subclasses.fake_tensor.FakeTensorMode, "__init__", self.ending)
            for name in set(torch.nested.__all__) & set(vars(torch.nested)):
                self.wrap(torch.nested, name, self.ending)
            self.wrap(torch.nn.TransformerEncoder, "train", self.ending_in_evaluation)
            observer.wants_shapes = True
        except AttributeError:
            self.end()

    def wrap(self, owner: object, name: str, wrapper: "Callable[..., Any]") -> None:
        import functools
        original, is_own = getattr(owner, name), name in vars(owner)

        @functools.wraps(original)
        def wrapped(*arguments: object, **options: object) -> "Any":
            return wrapper(original, *arguments, **options)
        setattr(owner, name, wrapped)
        self.undoings.append(lambda: setattr(owner, name, original) if is_own else delattr(owner, name))

    def end(self) -> None:
        """torch.compile begins with fake tensors, so it never meets these wrappers."""
        self.observer.wants_shapes = False
        undoings, self.undoings = self.undoings, []
        for undo in undoings:
            undo()
        self.observer.drop_shapes()

    def ending(self, __original: "Any", *arguments: object, **options: object) -> "Any":
        self.end()
        return __original(*arguments, **options)

    def ending_in_evaluation(self, train: "Any", encoder: "Any", mode: bool = True) -> "Any":
        if not mode and getattr(encoder, "use_nested_tensor", True):
            self.end()
        return train(encoder, mode)

    def without_shapes(self, __original: "Any", *arguments: object, **options: object) -> "Any":
        had_shapes = self.observer.drop_shapes()
        try:
            return __original(*arguments, **options)
        finally:
            if had_shapes:
                self.observer.stop()
                self.observer.start()


def module_namer(torch: "Any") -> "Callable[[object, str, object], None]":
    """The agent finds modules in the stack by itself. The result's marks give it their names; see model_names.c."""
    import weakref
    mark, is_compiling = torch._C._nvtx.markA, torch.compiler.is_compiling
    told: "dict[int, tuple[weakref.ref[Any], weakref.ref[Any]]]" = {}

    def forget(address: int) -> None:
        if told.pop(address, None):
            mark("cuprobe module %x 0" % address)

    def tell(parent: object, name: str, child: "Any") -> None:
        address = id(child)
        if child is None or (address in told and told[address][1]() is not None):
            return
        told[address] = weakref.ref(child, lambda _: forget(address)), weakref.ref(parent)
        mark("cuprobe module %x %x %s" % (address, id(parent), name))
        # A deep copy has its children without registering them.
        for inner_name, inner in list(child._modules.items()):
            tell(child, inner_name, inner)

    def on_registration(parent: object, name: str, child: object) -> None:
        if not is_compiling():
            try:
                tell(parent, name, child)
            except Exception:
                pass  # The module keeps the name of its class.
    return on_registration


def make_room_for_profilers(observer: Observer) -> "list[tuple[dict[str, Any], str, Any]]":
    """Returns what it has replaced."""
    replaced = []
    for module in ("torch.autograd", "torch.autograd.profiler", "torch.autograd.profiler_legacy"):
        names = vars(sys.modules[module]) if module in sys.modules else {}
        for name in ("_enable_profiler", "_disable_profiler", "_enable_profiler_legacy", "_disable_profiler_legacy"):
            if name in names:
                replaced.append((names, name, names[name]))
                names[name] = observer.giving_way(names[name])
    return replaced


def observe_for_now(torch: "Any") -> "Callable[[], None]":
    """In this thread, until the result is called."""
    def stop() -> None:
        observer.stop()
        shapes.end()
        for names, name, original in replaced:
            names[name] = original
    observer = Observer(torch)
    replaced, shapes = make_room_for_profilers(observer), Shapes(torch, observer)
    observer.start()
    return stop


def observe(torch: "Any") -> None:
    import atexit
    import threading
    observer = Observer(torch)
    make_room_for_profilers(observer)
    Shapes(torch, observer)
    try:
        torch.nn.modules.module.register_module_module_registration_hook(module_namer(torch))
    except AttributeError:
        pass  # Before PyTorch 2.3, modules have only their classes.
    setattr(threading.Thread, "_bootstrap_inner", observer.around(getattr(threading.Thread, "_bootstrap_inner")))
    # PyTorch objects to a thread that ends with the observer on, and only the main one's end can be caught.
    if threading.current_thread() is threading.main_thread():
        observer.start()
        atexit.register(observer.stop)
    else:
        leave_note("failed", "torch was first imported outside the main thread")


class TorchWatcher:
    """Finds torch as the other finders do, and observes it once it has loaded."""

    def __init__(self) -> None:
        self.has_loaded = False

    def find_spec(self, name: str, path: "Any" = None, target: "Any" = None) -> "ModuleSpec | None":
        if name != "torch" or self.has_loaded:
            return None
        for finder in sys.meta_path[sys.meta_path.index(self) + 1:]:
            spec = finder.find_spec(name, path, target) if hasattr(finder, "find_spec") else None
            if spec:
                self.watch(spec.loader)
                return spec
        return None

    def watch(self, loader: "Any") -> None:
        def load(module: "ModuleType") -> None:
            original(module)
            if module.__name__ == "torch" and not self.has_loaded:
                self.has_loaded = True
                self.loaded(module)
        try:
            original = loader.exec_module
            loader.exec_module = load
        except AttributeError:
            pass

    @staticmethod
    def loaded(torch: "ModuleType") -> None:
        leave_note("imported")
        try:
            observe(torch)
        except Exception as error:
            leave_note("failed", str(error))


if __name__ == "sitecustomize":  # The Python package has a copy of this file too.
    leave_note("entered")
    if "torch" in sys.modules:
        TorchWatcher.loaded(sys.modules["torch"])
    else:
        sys.meta_path.insert(0, TorchWatcher())

    # On to the sitecustomize that this one hides. Python ignores the ImportError if there is none.
    sys.path[:] = [folder for folder in sys.path if os.path.abspath(folder) != FOLDER]
    del sys.modules["sitecustomize"]
    __import__("sitecustomize")
