"""Choosing where and how torch computes."""

import warnings
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

import torch

from vadviz.private_apis import cpu_has_bfloat16


@contextmanager
def torch_defaults() -> Iterator[None]:
    """Sets aside the caller's inference mode, autocast and default device, each of which is the thread's own.

    The default dtype is the whole process's and must be left alone, so every new tensor names its dtype.
    """
    # Always entered, because leaving it also undoes a `no_grad` that a user's generator holds over a yield.
    with torch.inference_mode(False), ExitStack() as stack:
        for kind in filter(torch.is_autocast_enabled, ("cpu", "cuda")):
            stack.enter_context(torch.autocast(kind, enabled=False))
        if not torch.empty(0).is_cpu:  # quicker than `get_default_device`, and this runs at every step
            stack.enter_context(torch.device("cpu"))
        yield


def resolve_device(name: str | torch.device) -> torch.device:
    """`auto` is CUDA where it works, else the CPU. Apple's MPS lacks the float64 that the Gaussian needs."""
    if name == "auto":
        try:
            return _tried(torch.device("cuda" if torch.cuda.is_available() else "cpu"))
        except ValueError as error:
            warnings.warn(f"Using the CPU. {error}", stacklevel=1)
            return torch.device("cpu")
    kind, _, index = str(name).partition(":")
    if kind == "cpu" and not index:
        return torch.device("cpu")
    if kind == "cuda" and (index or "0") in map(str, range(torch.cuda.device_count())):
        return _tried(torch.device(name))
    raise ValueError(f"The device {str(name)!r} is not available here. Use 'auto', 'cpu' or a CUDA device.")


def _tried(device: torch.device) -> torch.device:
    """torch calls a GPU available even if this build has no kernels for it."""
    try:
        torch.ones(1, device=device).cpu()
    except RuntimeError as error:
        cause = str(error).partition("\n")[0]
        raise ValueError(
            f"This torch cannot compute on the GPU ({cause}). Install a build for it, or choose 'cpu'."
        ) from error
    return device


def quick_dtype(device: torch.device) -> torch.dtype:
    """bfloat16 where the hardware has it, which about triples the speed of training a network."""
    if device.type == "cuda":
        native = torch.cuda.is_bf16_supported(including_emulation=False)
    else:
        native = device.type == "cpu" and cpu_has_bfloat16()
    return torch.bfloat16 if native else torch.float32
