"""A private copy of a user's module or function, so that the original is neither changed nor run."""

import copy
import threading
from collections.abc import Callable, Iterator
from functools import partial
from itertools import chain
from types import CellType, CodeType, FunctionType
from typing import Any

import torch
from torch import Tensor, nn
from torch.overrides import TorchFunctionMode

_ONE_AT_A_TIME = threading.RLock()  # a forward pass may keep its working on `self`


class Frozen:
    """Calls the copy in eval mode, with its arguments on its device and in its precision."""

    def __init__(self, name: str, original: Any, widen: bool) -> None:
        """`widen` turns half-precision weights into float32, in which gradients do not overflow."""
        if isinstance(original, type) or not callable(original):
            got = f"the class {original.__name__}" if isinstance(original, type) else type(original).__name__
            raise ValueError(f"{name} must be a torch module, a method of one or a function; got {got}.")
        self.name = name
        copies: dict[int, Any] = {}
        try:
            with _Detaching():
                self._call = _copy(original, copies)
                modules = [module for module in copies.values() if isinstance(module, nn.Module)]
                for module in modules:  # a function that it holds may name the original
                    for key, value in vars(module).items():
                        if isinstance(value, FunctionType):
                            vars(module)[key] = _copy(value, copies)
        except Exception as error:
            raise ValueError(
                f"The {name} cannot be copied ({type(error).__name__}: {error}). Pass only the part that "
                "computes, without files, locks or loggers."
            ) from error
        for weight in _weights(modules):
            weight.requires_grad_(False)
        for module in modules:
            module.eval()
            if widen and any(value.element_size() == 2 for value in _weights([module])):
                module.float()
        first = next(_weights(modules), torch.empty(0, dtype=torch.float32, device="cpu"))
        self._device, self._dtype = first.device, first.dtype

    def __call__(self, *arguments: Tensor) -> Any:
        """The arguments are copied too, in case it works in place."""
        copies = [
            value.to(self._device, self._dtype if value.is_floating_point() else None, copy=True)
            for value in arguments
        ]
        with _ONE_AT_A_TIME:
            return self._call(*copies)


def _weights(modules: list[nn.Module]) -> Iterator[Tensor]:
    values = (value for module in modules for value in chain(module.parameters(), module.buffers()))
    return (value for value in values if value.is_floating_point())


class _Detaching(TorchFunctionMode):
    """`deepcopy` refuses a tensor with a history, which weight norm and many a training loop leave behind."""

    def __torch_function__(self, func: Callable, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        if func is Tensor.__deepcopy__ and not args[0].is_leaf:
            return args[0].detach().clone()
        return func(*args, **(kwargs or {}))


def _copy(original: Any, copies: dict[int, Any]) -> Any:
    """`deepcopy` leaves a function as it is. Here it is rebuilt around copies of the modules it names."""
    if not isinstance(original, FunctionType) or id(original) in copies:
        return copy.deepcopy(original, copies)

    def reach(value: Any) -> Any:
        helper = isinstance(value, FunctionType) and value.__globals__ is original.__globals__
        return _copy(value, copies) if helper or _has_module(value) else value

    names, cells = dict(original.__globals__), original.__closure__ or ()
    closure = tuple(CellType() for _ in cells)
    function = copies[id(original)] = FunctionType(original.__code__, names, closure=closure)
    names.update({name: reach(names[name]) for name in _names(original.__code__) if name in names})
    for new, old in zip(closure, cells, strict=True):
        new.cell_contents = reach(old.cell_contents)
    function.__defaults__ = tuple(map(reach, original.__defaults__ or ()))
    function.__kwdefaults__ = {key: reach(value) for key, value in (original.__kwdefaults__ or {}).items()}
    return function


def _has_module(value: Any) -> bool:
    """Whether it is a module, a method of one, or a plain holder of one."""
    if isinstance(value, partial):
        value = [value.func, *value.args, *value.keywords.values()]
    value = list(value.values()) if isinstance(value, dict) else value
    parts = value if isinstance(value, list | tuple) else [value]
    return any(isinstance(getattr(part, "__self__", part), nn.Module) for part in parts)


def _names(code: CodeType) -> set[str]:
    return set(code.co_names).union(*(_names(part) for part in code.co_consts if isinstance(part, CodeType)))
