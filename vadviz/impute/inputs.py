"""Choosing the reader for an input."""

from dataclasses import replace
from itertools import islice

from vadviz.files import files_by_name, read_limited
from vadviz.formats import landmarks as formats
from vadviz.formats.delimited import PREVIEW, Grid
from vadviz.formats.landmarks.table import names_landmarks
from vadviz.formats.landmarks.table_header import keys_of
from vadviz.formats.mask_names import is_mask
from vadviz.formats.pictures import SUFFIXES as PICTURES
from vadviz.impute import arrays, faces, pairing, pictures, sheet
from vadviz.impute.outline import traces_a_face
from vadviz.impute.source import IMAGES, LANDMARKS, TABLE, Input, Request, Wanted
from vadviz.kinds.layouts import LAYOUTS

KNOWN = {*formats.READERS, *PICTURES, *arrays.SUFFIXES, *sheet.SUFFIXES}
_TAKEN = "a CSV, TSV, .npy, .npz, landmark file or picture, or a folder of landmark files or pictures"


def check_input(request: Request) -> None:
    """What shows without reading anything."""
    path, suffix = request.input, request.input.suffix.lower()
    for given in (path, request.mask):
        if given and not given.exists():
            raise FileNotFoundError(f"{given} does not exist. Check the name.")
    if path.is_dir():
        return
    if suffix not in KNOWN or not path.is_file():
        raise ValueError(f"{path} is not a sort of file that vadviz fills. Pass {_TAKEN}.")
    if not path.stat().st_size:
        raise ValueError(f"{path} is empty. Export it again.")
    other = request.out.suffix.lower()
    plain = other in sheet.SUFFIXES and suffix in sheet.SUFFIXES and {other, suffix} != {".csv", ".tsv"}
    if (
        other not in (suffix, "")
        and not plain
        and suffix not in PICTURES
        and other in {*KNOWN, ".xlsx", ".json"}
    ):
        raise ValueError(f"The output has its input's format. Name it {request.out.stem}{suffix}.")


def read_source(request: Request, wanted: Wanted | None) -> Input:
    path, suffix = request.input, request.input.suffix.lower()
    kind = wanted.kind if wanted else request.kind
    if path.is_dir():
        images = files_by_name(path, PICTURES, pairing.MAX_FILES) if kind in (None, IMAGES) else {}
        if images and (kind or request.mask or any(map(is_mask, images))):
            return pictures.read(images, request, wanted)
        if kind in (None, LANDMARKS) and (found := files_by_name(path, formats.READERS, formats.MAX_FACES)):
            return faces.read(found, request, wanted)
        if images:
            return pictures.read(images, request, wanted)
        if not kind:
            raise ValueError(f"{path} holds no landmark files and no pictures. Pass {_TAKEN}.")
    elif suffix in arrays.SUFFIXES:
        return arrays.read(request, wanted)
    elif suffix in PICTURES:
        if kind in (None, IMAGES):
            return pictures.read({path.name: path}, request, wanted)
    elif suffix in formats.READERS and (kind == LANDMARKS or (not kind and suffix not in sheet.SUFFIXES)):
        return faces.read({path.name: path}, request, wanted)
    elif suffix in sheet.SUFFIXES and kind in (None, TABLE):
        content = read_limited(path, sheet.MAX_BYTES)
        grid = Grid(content, path.name)
        if not kind and suffix in formats.READERS:
            return _table_or_faces(content, grid, request)
        return sheet.read(content, grid, request, wanted)
    what = "a table" if kind == TABLE else kind
    if not wanted:
        raise ValueError(f"{path} cannot be read as {what}. Leave --kind out.")
    raise ValueError(
        f"The bundle {request.bundle} fills {what}, which {path} does not hold. "
        "Choose another, or leave --bundle out to train on the input."
    )


def _table_or_faces(content: bytes, grid: Grid, request: Request) -> Input:
    """A header of little but x and y fits both, so the points themselves decide."""
    if not names_landmarks(grid):
        source = sheet.read(content, grid, request, None)
        if source.values.shape[1] != 2 or len(source.values) not in LAYOUTS:
            return source
        return _noted(source, "Read as a table. If the rows are one face's points, pass --kind landmarks")
    top = islice(grid.rows(), PREVIEW)
    bare = any(len(row.cells) < 5 and {"x", "y"} <= set(keys_of(row.cells)) for row in top)
    if not bare:
        return faces.read({grid.file: request.input}, request, None)
    try:
        points = formats.parse_landmarks([(grid.file, content)]).points
    except ValueError as error:
        raise ValueError(f"{error} If the file is a table and not landmarks, pass --kind table") from error
    if len(points) == 1 and not traces_a_face(points[0]):
        note = "Read as a table, since the rows do not trace a face. If they are one, pass --kind landmarks"
        return _noted(sheet.read(content, grid, request, None), note)
    source = faces.read({grid.file: request.input}, request, None)
    return _noted(source, "Read as landmarks. If it is a table, pass --kind table")


def _noted(source: Input, note: str) -> Input:
    return replace(source, notes=[note, *source.notes])
