"""Finding and reading files within a limit."""

import os
import re
from collections.abc import Collection
from pathlib import Path


def files_by_name(folder: Path, suffixes: Collection[str], most: int) -> dict[str, Path]:
    """By their paths within it, in the order that a person would count them, and without hidden ones."""
    files: list[Path] = []
    seen = {folder.resolve()}
    for parent, folders, names in os.walk(folder, onerror=_refuse_unreadable, followlinks=True):
        inside = [Path(parent, name) for name in folders if not name.startswith(".")]
        folders.clear()
        for child in sorted(inside, key=lambda child: (child.is_symlink(), child)):
            if child.resolve() not in seen:  # a link may lead in a circle
                seen.add(child.resolve())
                folders.append(child.name)
        found = (Path(parent, name) for name in names if not name.startswith("."))
        files += (file for file in found if file.suffix.lower() in suffixes and file.is_file())
        if len(files) > most:
            raise ValueError(f"{folder} has more than {most:,} files to read, the limit. Split it.")
    files.sort(key=lambda file: (re.sub(r"\d+", lambda digits: digits[0].zfill(20), str(file).lower()), file))
    return {str(file.relative_to(folder)): file for file in files}


def _refuse_unreadable(error: OSError) -> None:
    raise type(error)(
        f"The folder {error.filename} cannot be read: {error.strerror}. Move it, or allow reading it."
    ) from error


def read_limited(file: Path, limit: int) -> bytes:
    if (size := file.stat().st_size) > limit:
        raise ValueError(
            f"{file} has {size:,} bytes, and the limit is {limit:,}. Check the file, or split it."
        )
    return file.read_bytes()
