"""Running independent trials, here or on a Dask cluster, and saving each as it ends."""

import json
from collections.abc import Iterator, Sequence
from concurrent.futures import BrokenExecutor
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path
from typing import Any

import joblib
from tqdm import tqdm

from vadviz.experiments.tables import Table
from vadviz.experiments.trial import Trial, perform
from vadviz.writing import replace_file

VERSION = 1  # of a run's file
Record = dict[str, Any]


@contextmanager
def backend(jobs: int, dask: str | None) -> Iterator[None]:
    if dask is None:
        with joblib.parallel_config(n_jobs=jobs):
            yield
        return
    try:
        from distributed import Client
    except ImportError as error:
        raise ValueError(
            'A cluster needs Dask. Install it with `pip install "dask[distributed]"`.'
        ) from error
    try:
        client = Client(dask, timeout=10)
    except (OSError, ValueError) as error:
        raise OSError(
            f"No Dask scheduler answers at {dask}. Check the address, such as tcp://HOST:8786."
        ) from error
    with client, joblib.parallel_config(backend="dask", n_jobs=-1):
        yield


class Sweep:
    """Records come back to this process to be saved, so a cluster needs no shared disk."""

    def __init__(self, folder: Path, device: str, progress: bool) -> None:
        self.folder, self.device, self.quiet = folder, device, not progress
        self.failures: dict[str, str] = {}  # by the run's name; they are tried again next time
        self.performed = 0

    def run(self, title: str, table: Table, trials: Sequence[Trial]) -> dict[Trial, Record]:
        """The records of the trials that succeed, now or earlier."""
        self.folder.mkdir(parents=True, exist_ok=True)
        names = {trial: trial.name(table) for trial in trials}
        records = {trial: record for trial, name in names.items() if (record := self._saved(name))}
        waiting = [trial for trial in names if trial not in records]
        calls = [joblib.delayed(_attempt)(trial, table, self.device) for trial in waiting]
        try:
            outcomes = joblib.Parallel(return_as="generator_unordered", batch_size=1)(calls)
            bar = tqdm(outcomes, title, len(names), initial=len(records), unit="run", disable=self.quiet)
            for trial, outcome in bar:
                waiting.remove(trial)
                if isinstance(outcome, str):
                    self.failures[names[trial]] = outcome
                    continue
                records[trial] = {"version": VERSION, "trial": asdict(trial), **outcome}
                replace_file(self.folder / f"{names[trial]}.json", json.dumps(records[trial]).encode())
                self.performed += 1
        except BrokenExecutor:
            self.failures |= {names[trial]: "a worker died, perhaps out of memory" for trial in waiting}
        return {trial: records[trial] for trial in names if trial in records}

    def _saved(self, name: str) -> Record | None:
        file = self.folder / f"{name}.json"
        try:
            record = json.loads(file.read_bytes())
            version = record["version"]
        except (FileNotFoundError, ValueError, KeyError, TypeError):  # absent or damaged: run it again
            return None
        if version != VERSION:
            raise ValueError(
                f"{file} has format version {version!r}, but this vadviz reads {VERSION}. Upgrade it."
            )
        return record


def _attempt(trial: Trial, table: Table, device: str) -> tuple[Trial, Record | str]:
    try:
        return trial, perform(trial, table, device)
    except Exception as error:
        return trial, f"{type(error).__name__}: {error}"
