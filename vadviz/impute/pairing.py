"""Which mask each picture of the input has."""

import warnings
from collections.abc import Mapping
from pathlib import Path

from vadviz.checks import listed
from vadviz.files import files_by_name
from vadviz.formats.mask_names import is_mask, picture_key
from vadviz.formats.pictures import SUFFIXES
from vadviz.impute.source import Request

MAX_FILES = 100_000


def pair(found: Mapping[str, Path], request: Request) -> tuple[dict[str, Path], dict[str, Path]]:
    """The pictures, and the mask of each that has one."""
    given, folder = request.mask, request.input.is_dir()
    if given and given.samefile(request.input if folder else request.input.parent):
        given = None  # the masks lie among the pictures, so their names must tell them apart
    if given and given.is_dir():
        offered = files_by_name(given, SUFFIXES, MAX_FILES)
    elif given:
        offered = {given.name: given}
    else:
        beside = found if folder else {file.name: file for file in request.input.parent.iterdir()}
        offered = {
            name: file for name, file in beside.items() if file.suffix.lower() in SUFFIXES and is_mask(name)
        }
    taken = {file.resolve() for file in offered.values()}
    files = {name: file for name, file in found.items() if not folder or file.resolve() not in taken}
    by_key: dict[str, Path] = {}
    for name, file in offered.items():
        key = picture_key(name)
        if by_key.setdefault(key, file) != file and key in map(picture_key, files):
            raise ValueError(f"{by_key[key]} and {file} are masks of one picture. Keep one of them.")
    if given and not given.is_dir():
        masks = dict.fromkeys(files, given)
    else:
        masks = {name: by_key[picture_key(name)] for name in files if picture_key(name) in by_key}
    if not masks:
        raise ValueError(
            f"Found no mask for {request.input}. Pass --mask with a picture that is white in the gap, or "
            "with a folder of them that are named as their pictures. Or put NAME_mask.png beside each "
            "NAME.png."
        )
    if folder and (spare := sorted(set(offered.values()) - set(masks.values()))):
        warnings.warn(f"Taken for masks, but no picture has their name: {listed(spare)}.", stacklevel=2)
    return files, masks
