"""The fake program and the fake PyTorch allocator, for a Python script. The functions are C's, so add no frame."""
import ctypes
import os
import shlex

FAKES = os.environ["FAKES"]
main = ctypes.CDLL(f"{FAKES}/program/libscript.so").main


def script(text):
    """The arguments of `main`. Its state lasts from call to call."""
    words = [b"fake", *map(os.fsencode, shlex.split(text)), None]
    return len(words) - 1, (ctypes.c_char_p * len(words))(*words)


def run(text):
    main(*script(text))


def load_torch():
    """It has tensor_new, tensor_free and fake_torch_reports."""
    ctypes.CDLL(f"{FAKES}/torch-core/libc10.so")
    return ctypes.CDLL(f"{FAKES}/torch-allocator/libc10_cuda.so")
