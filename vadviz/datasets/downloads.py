"""Finding a split's files in a data set that the user downloaded, unpacked or still in its zip."""

import lzma
import re
import tarfile
import zipfile
import zlib
from collections.abc import Iterator
from fnmatch import fnmatch
from pathlib import Path, PurePath

from vadviz.files import read_limited
from vadviz.formats.landmarks import MAX_BYTES
from vadviz.paths import data_folder

_SPLIT = re.compile(r"(?<![a-zA-Z])(?i:train|test)|Train|Test|(?i:train|test)(?=(?i:set))")  # not "latest"


def copies(folder: Path | None, prefix: str) -> list[Path]:
    """The folders and files that may each hold the whole set, whose name starts with `prefix`."""
    if folder:
        places = [folder]
    elif data := data_folder():
        places = _named(data, prefix)
    else:
        return []
    return places + [file for place in places for file in find(place, f"{prefix}*.zip") if file != place]


def inside(folder: Path | None, prefix: str) -> Path | None:
    """Where one set is, if `folder` may hold several. It is never all of them, whose files look alike."""
    if folder is None:
        return None
    return next(iter(_named(folder, prefix)), folder / prefix)


def _named(folder: Path, prefix: str) -> list[Path]:
    return [path for path in (*sorted(folder.glob("*")), folder) if path.name.lower().startswith(prefix)]


def split_of(file: PurePath) -> str | None:
    """The last `train` or `test` in its path."""
    marks = _SPLIT.findall(str(file))
    return marks[-1].lower() if marks else None


def matches(file: PurePath, pattern: str, split: str | None) -> bool:
    """A file with no split in its path serves for either. macOS leaves hidden twins, which never match."""
    name = file.name.lower()
    in_split = split is None or split_of(file) in (None, split)
    return in_split and fnmatch(name, pattern) and not name.startswith(".")


def find(copy: Path, pattern: str, split: str | None = None) -> list[Path]:
    files = [copy] if copy.is_file() else sorted(copy.rglob("*"))
    return [file for file in files if matches(file.relative_to(copy.parent), pattern, split)]


def read(copy: Path, pattern: str, split: str | None) -> Iterator[tuple[Path, bytes]]:
    """Each matching file's path and content. A zip reads like a folder, and nothing is extracted to disk."""
    if copy.suffix.lower() != ".zip" or not copy.is_file():
        yield from ((file, read_limited(file, MAX_BYTES)) for file in find(copy, pattern, split))
        return
    try:
        with zipfile.ZipFile(copy) as archive:
            members = {PurePath(copy.name, member.filename): member for member in archive.infolist()}
            for name in sorted(name for name in members if matches(name, pattern, split)):
                if (size := members[name].file_size) > MAX_BYTES:
                    raise ValueError(
                        f"{copy.parent / name} has {size:,} bytes, and the limit is {MAX_BYTES:,}. "
                        "Check that this is the right archive."
                    )
                yield copy.parent / name, archive.read(members[name])
    except (zipfile.BadZipFile, zlib.error, EOFError) as error:
        raise ValueError(f"{copy} is cut off or damaged ({error}). Download it again.") from error
    except RuntimeError as error:  # a password, or a compression that Python lacks
        raise ValueError(f"{copy} cannot be read as it is ({error}). Unpack it beside the zip.") from error


def read_tar(archive: Path, pattern: str, split: str | None) -> list[tuple[str, bytes]]:
    """Each matching label file's name and content."""
    try:
        with tarfile.open(archive) as tar:
            wanted = (entry for entry in tar if matches(PurePath(entry.name), pattern, split))
            return [
                (entry.name, stream.read(100_000)) for entry in wanted if (stream := tar.extractfile(entry))
            ]
    except (tarfile.TarError, EOFError, lzma.LZMAError) as error:
        raise ValueError(f"{archive} is cut off or not an archive. Fetch it again.") from error
