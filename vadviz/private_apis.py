"""Every use of another library's private parts. Look here first when an upgrade breaks something.

Each function names the versions that it holds for, and has a test in tests/test_private_apis.py.
Libraries are imported inside the functions, since the server must not load torch, nor training Voila.
"""

from functools import partial
from pathlib import Path
from typing import Any


def cpu_has_bfloat16() -> bool:
    """Private in torch 2.5 to 2.10, and public from 2.11. torch 2.4 cannot tell, so there it is False."""
    import torch

    if hasattr(torch.cpu, "get_capabilities"):
        return bool(torch.cpu.get_capabilities().get("avx512_bf16"))
    return getattr(torch.cpu, "_is_avx512_bf16_supported", bool)()


def forget_query(kernel_id: str) -> None:
    """Voila 0.5.8 to 0.5.13 keeps for ever each query string that arrives before its kernel asks for it."""
    from voila.request_info_handler import RequestInfoSocketHandler

    RequestInfoSocketHandler._cache.pop(kernel_id, None)


def close_idle_connections(voila: Any, seconds: float) -> None:
    """Voila 0.5.8 to 0.5.13 passes no options to Tornado's server. Call this just before its `listen`."""
    voila.app.listen = partial(voila.app.listen, idle_connection_timeout=seconds)


def compile_templates_once(folder: Path) -> None:
    """Voila 0.5.8 to 0.5.13 compiles them for each page, which is half of what a visitor costs the server."""
    from jinja2 import FileSystemBytecodeCache
    from voila.exporter import VoilaExporter

    create = VoilaExporter._create_environment

    def caching(exporter: Any) -> Any:
        environment = create(exporter)
        environment.bytecode_cache = FileSystemBytecodeCache(str(folder))
        return environment

    VoilaExporter._create_environment = caching
