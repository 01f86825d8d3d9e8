"""Values as they travel to the view and back: plain JSON, which every notebook carries and saves."""

import base64
import math
from typing import Any

import numpy as np
from torch import nn

from vadviz.checks import check_choice
from vadviz.formats.pictures import to_8_bits

Reply = dict[str, Any]
MAX_MESSAGE = 600


def pack(array: np.ndarray, dtype: str = "float32") -> Reply:
    """The view reads it as a flat typed array."""
    content = array.astype(np.dtype(dtype).newbyteorder("<")).tobytes()
    return {"dtype": dtype, "base64": base64.b64encode(content).decode()}


def pack_items(values: np.ndarray, levels: bool) -> Reply:
    """With `levels`, pixels go as one byte each."""
    return pack(to_8_bits(values), "uint8") if levels else pack(values)


def unpack(packed: Reply) -> np.ndarray:
    dtype = check_choice("dtype", packed["dtype"], ("uint8", "float32", "float64"))
    return np.frombuffer(base64.b64decode(packed["base64"]), np.dtype(dtype).newbyteorder("<"))


def layers(network: nn.Module) -> list[Reply]:
    """A perceptron's weights, [inputs, outputs], as float16 or less."""
    values = [part.detach().cpu().numpy() for part in network.parameters()]
    return [
        {"weight": _weights(weight.T), "bias": pack(bias, "float16")}
        for weight, bias in zip(values[::2], values[1::2], strict=True)
    ]


def _weights(values: np.ndarray) -> Reply:
    """One byte each, if they are few multiples of one step."""
    step = float(np.abs(values[values != 0]).min(initial=1))
    if np.abs(values).max() <= 127 * step and not (values % step).any():
        return pack(values / step, "int8") | {"step": step}
    return pack(values, "float16")


def number(value: float) -> float | None:
    """JSON has no NaN."""
    return float(value) if math.isfinite(value) else None


def explain(error: BaseException) -> str:
    expected = isinstance(error, ValueError | FloatingPointError | OSError)
    text = str(error) if expected else f"Something failed: {type(error).__name__}: {error}"
    half = MAX_MESSAGE // 2  # the cause is at the start and the remedy at the end
    return text if len(text) <= MAX_MESSAGE else f"{text[:half]} … {text[-half:]}"
