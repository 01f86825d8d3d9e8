"""Choosing where the tensors live."""

import torch


def resolve_device(name: str | torch.device) -> torch.device:
    """`auto` is CUDA where there is one, else the CPU. Apple's MPS lacks the float64 the Gaussian needs."""
    if name == "auto":
        return torch.device("cuda" if torch.cuda.is_available() else "cpu")
    kind, _, index = str(name).partition(":")
    if kind == "cpu" and not index:
        return torch.device("cpu")
    if kind == "cuda" and (index or "0") in map(str, range(torch.cuda.device_count())):
        return torch.device(name)
    raise ValueError(f"The device {str(name)!r} is not available here. Use 'auto', 'cpu' or a CUDA device.")


def quick_dtype(device: torch.device) -> torch.dtype:
    """bfloat16 where the hardware has it, which about triples the speed of training a network."""
    if device.type == "cuda":
        native = torch.cuda.is_bf16_supported(including_emulation=False)
    else:  # torch has no public test that tells native support from emulation
        native = device.type == "cpu" and getattr(torch.cpu, "_is_avx512_bf16_supported", bool)()
    return torch.bfloat16 if native else torch.float32
