"""Writing a file, or a folder of files, so that a kill, a full disk or a second writer leaves no blend.

Everything is first written in a hidden folder of the writer's own, and takes effect in one rename. In a
folder that already exists, that rename makes it `PENDING`, and the files then move out of there one by one.
Until the last has moved, `latest` finds them, and the next writer moves any that a killed one left.
"""

import errno
import os
import secrets
import shutil
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock

PENDING = ".vadviz-pending"
FIRST = ".vadviz-first"  # among the pending files, if the folder held nothing before them
TURNS = 100  # that a writer gives to others before it gives up


def replace_file(file: Path, content: bytes) -> None:
    with _naming(file), _staging(file.parent) as staged:
        _write(staged / file.name, content, file)
        (staged / file.name).replace(file)


def replace_files(folder: Path, contents: Mapping[str, bytes]) -> None:
    """`contents` are by their paths within the folder. Whatever else it holds stays."""
    with _naming(folder):
        folder.parent.mkdir(parents=True, exist_ok=True)
    with _naming(folder), _staging(folder if folder.exists() else folder.parent) as staged:
        for name, content in contents.items():
            with _naming(folder / name):
                _write(staged / name, content, folder / name)
        if not folder.exists() and _renamed(staged, folder):
            return
        if not occupied(folder):
            (staged / FIRST).touch()
        for _ in range(TURNS):
            taken = _renamed(staged, folder / PENDING)
            _move_pending(folder)
            if taken:
                return
        raise OSError(
            f"Cannot write {folder}, because {folder / PENDING} is in the way. Move that elsewhere."
        )


def latest(folder: Path, name: str) -> Path:
    """Where to read a file that `replace_files` wrote."""
    return pending if (pending := folder / PENDING / name).exists() else folder / name


def occupied(folder: Path) -> bool:
    """Whether it holds more than hidden files and the start of an interrupted first write."""
    pending = folder / PENDING
    return not (pending / FIRST).exists() and any(any(place.glob("[!.]*")) for place in (folder, pending))


def check_writable(place: Path) -> None:
    """Tries it out, since permissions say nothing of a read-only disk. `place` is a file or a folder."""
    with _naming(place):
        place = place.resolve()
        nearest = next(folder for folder in (place, *place.parents) if folder.exists())
        with _staging(place.parent if place.is_file() else nearest) as staged:
            (staged / place.name).touch()


def _write(staged: Path, content: bytes, target: Path) -> None:
    if target.is_dir():
        raise IsADirectoryError(
            f"Cannot write {target}, which is a folder. Move it, or choose another place."
        )
    staged.parent.mkdir(parents=True, exist_ok=True)
    with staged.open("wb") as stream:
        if replaces := target.exists():
            shutil.copymode(target, staged)
        stream.write(content)
        if replaces:  # so that a power cut cannot take both
            stream.flush()
            os.fsync(stream.fileno())


def _renamed(staged: Path, target: Path) -> bool:
    """False if another writer's folder is there."""
    try:
        staged.rename(target)
    except OSError as error:
        if isinstance(error, FileExistsError) or error.errno == errno.ENOTEMPTY:
            return False
        raise
    return True


def _move_pending(folder: Path) -> None:
    """Another writer may be doing the same, so any of it may be gone already."""
    pending = folder / PENDING
    for parent, _, names in os.walk(pending, topdown=False):
        place = folder / Path(parent).relative_to(pending)
        place.mkdir(parents=True, exist_ok=True)
        for name in names:
            if name != FIRST:
                with suppress(FileNotFoundError):
                    Path(parent, name).replace(place / name)
        Path(parent, FIRST).unlink(missing_ok=True)
        with suppress(OSError):
            Path(parent).rmdir()


@contextmanager
def _staging(parent: Path) -> Iterator[Path]:
    """An empty folder. Those of `tempfile` are private, and on Windows so is every file moved out of one."""
    for abandoned in parent.glob(".vadviz-*.partial/new"):
        with suppress(OSError):  # which is also how a living writer's lock answers
            FileLock(abandoned.with_name("lock")).acquire(timeout=0).lock.release()
            shutil.rmtree(abandoned.parent)
    scratch = parent / f".vadviz-{secrets.token_hex(8)}.partial"
    scratch.mkdir()
    try:
        with FileLock(scratch / "lock"):
            (scratch / "new").mkdir()
            yield scratch / "new"
    finally:
        shutil.rmtree(scratch, ignore_errors=True)


@contextmanager
def _naming(target: Path) -> Iterator[None]:
    """The system's error names a hidden file, or none."""
    try:
        yield
    except OSError as error:
        if error.strerror is None:  # it has been worded already
            raise
        full = error.errno in (errno.ENOSPC, errno.EDQUOT)
        advice = "Free some space, or choose another place" if full else "Choose another place"
        worded = type(error)(f"Cannot write {target}: {error.strerror}. {advice}.")
        worded.errno = error.errno
        raise worded from error
