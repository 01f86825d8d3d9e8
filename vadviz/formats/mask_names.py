"""How people name the mask of a picture."""

import re
from pathlib import PurePath

_MASK_NAME = re.compile(r"[-_. ]mask\d*$|^mask[-_]", re.IGNORECASE)


def is_mask(name: str) -> bool:
    """By its path within the input: `a_mask.png`, or `masks/a.png`."""
    path = PurePath(name)
    return bool(_MASK_NAME.search(path.stem)) or path.parts[0].lower() in ("mask", "masks")


def picture_key(name: str) -> str:
    """What a picture and its mask have in common."""
    path = PurePath(name.lower())
    folders = path.parts[path.parts[0] in ("image", "images", "mask", "masks") : -1]
    return "/".join([*folders, _MASK_NAME.sub("", path.stem)])
