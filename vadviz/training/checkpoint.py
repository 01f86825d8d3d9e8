"""A trainer's whole state in one safetensors file, replaced atomically."""

import hashlib
import json
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path

from filelock import FileLock, Timeout
from safetensors import SafetensorError, safe_open
from safetensors.torch import save
from torch import Tensor

from vadviz.methods.trainer import Epoch, Trainer
from vadviz.writing import replace_file

VERSION = 1
LOCK = ".lock"


class Checkpoint:
    def __init__(self, folder: Path, name: str, trainer: Trainer) -> None:
        self.file, self.trainer = folder / f"{name}.safetensors", trainer
        digest = hashlib.sha256()
        for tensor in trainer.data:
            digest.update(tensor.cpu().contiguous().numpy().data)
        self.identity = {"version": VERSION, "settings": asdict(trainer.settings), "data": digest.hexdigest()}

    def save(self) -> None:
        trainer = self.trainer
        groups = {"model": trainer.method.state_dict(), "best": trainer.best}
        groups["table"] = trainer.table.state_dict() if trainer.table else {}
        groups |= {f"adam{index}": state for index, state in trainer.optimiser.state_dict()["state"].items()}
        tensors = {
            f"{group}/{name}": value.cpu() for group, part in groups.items() for name, value in part.items()
        }
        record = json.dumps({**self.identity, "history": trainer.history})
        replace_file(self.file, save(tensors, {"vadviz-checkpoint": record}))

    def resume(self) -> None:
        """Put the trainer where the file left off, if there is a file."""
        if not self.file.exists():
            return
        groups: dict[str, dict[str, Tensor]] = {}
        try:
            with safe_open(self.file, "pt") as stored:
                record = json.loads(stored.metadata()["vadviz-checkpoint"])
                for key in stored.keys():  # noqa: SIM118 (not a dict)
                    group, name = key.split("/")
                    groups.setdefault(group, {})[name] = stored.get_tensor(key).clone()
        except (SafetensorError, KeyError, TypeError, ValueError) as error:
            raise ValueError(
                f"The checkpoint {self.file} is damaged ({error}). Delete it to start again."
            ) from error
        if reason := self._mismatch(record):
            raise ValueError(
                f"Cannot resume from {self.file}: {reason}. Run it as before, use another folder, "
                f"or delete {self.file.parent} to start again."
            )
        trainer = self.trainer
        trainer.method.load_state_dict(groups.pop("model"))
        trainer.best = groups.pop("best", {})
        if trainer.table:
            trainer.table.load_state_dict(groups.pop("table"))
        moments = {int(group.removeprefix("adam")): state for group, state in groups.items()}
        trainer.optimiser.load_state_dict({**trainer.optimiser.state_dict(), "state": moments})
        trainer.history = [Epoch(*epoch) for epoch in record["history"]]

    def _mismatch(self, record: dict) -> str:
        if record.get("version") != VERSION:
            return f"it has format version {record.get('version')!r}, and this vadviz reads version {VERSION}"
        before, now = record["settings"], asdict(self.trainer.settings)
        changes = [
            f"{name} was {before.get(name)} and is now {now[name]}"
            for name in now
            if before.get(name) != now[name]
        ]
        if changes:
            return ", ".join(changes)
        return "" if record["data"] == self.identity["data"] else "the data or its gaps have changed"


@contextmanager
def exclusive(folder: Path | None) -> Iterator[None]:
    """Two runs in one folder would write over each other. The system frees the lock of a killed one."""
    if folder is None:
        yield
        return
    folder.mkdir(parents=True, exist_ok=True)
    try:
        lock = FileLock(folder / LOCK).acquire(timeout=0)
    except Timeout:
        raise OSError(f"Another training run is using {folder}. Stop it, or choose another folder.") from None
    with lock:
        yield


def discard(folder: Path, names: Iterable[str]) -> None:
    for file in (folder / LOCK, *(folder / f"{name}.safetensors" for name in names)):
        file.unlink(missing_ok=True)
    if not any(folder.iterdir()):
        folder.rmdir()
