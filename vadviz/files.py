"""Reading within a limit, and writing without a half-written moment."""

from pathlib import Path


def read_limited(file: Path, limit: int) -> bytes:
    if (size := file.stat().st_size) > limit:
        raise ValueError(
            f"{file} has {size:,} bytes, and the limit is {limit:,}. Check the file, or split it."
        )
    return file.read_bytes()


def replace_file(file: Path, content: bytes) -> None:
    """A reader, or a crash, sees either all of the old file or all of the new."""
    partial = file.with_name(f".{file.name}.partial")
    try:
        partial.write_bytes(content)
        partial.replace(file)
    finally:
        partial.unlink(missing_ok=True)
