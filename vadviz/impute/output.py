"""Writing the result: all of it or nothing, and over no file unasked."""

import os
import tempfile
from collections.abc import Mapping
from pathlib import Path

from vadviz.files import replace_file
from vadviz.impute.source import Request, Source


def check_output(request: Request, source: Source | None = None) -> None:
    """Without a source, only what shows before the input is read."""
    out, folder = request.out, request.input.is_dir()
    in_place = os.path.abspath(out) == os.path.abspath(request.input)  # noqa: PTH100 (links must not count)
    if out.exists():
        if out.samefile(request.input) and not (in_place and request.overwrite):
            advice = "add --overwrite" if in_place else "name the input itself, with --overwrite"
            raise FileExistsError(
                f"{out} is the input. Choose another name or, to fill it in place, {advice}."
            )
        if not (out.is_dir() if folder else out.is_file()):
            raise FileExistsError(
                f"{out} is not a {'folder' if folder else 'file'}, as the input is. Name one."
            )
    if folder and not in_place and out.resolve().is_relative_to(request.input.resolve()):
        raise ValueError(
            f"{out} is inside the input, where a later run would read it. Put it beside the input."
        )
    if not request.overwrite and (any(out.iterdir()) if out.is_dir() else os.path.lexists(out)):
        raise FileExistsError(f"{out} exists. Choose another name, or add --overwrite.")
    if request.save_bundle and out.resolve().is_relative_to(request.save_bundle.resolve()):
        raise ValueError(f"{out} would be in the bundle's folder. Give --save-bundle a folder of its own.")
    for place in filter(None, (out, request.save_bundle)):
        parent = next(parent for parent in (place.resolve(), *place.resolve().parents) if parent.exists())
        parent = parent.parent if parent == place.resolve() and parent.is_file() else parent
        if not (parent.is_dir() and os.access(parent, os.W_OK)):
            raise PermissionError(
                f"{place} cannot be written, as {parent} is no folder open to you. Choose another."
            )
    if source:
        kept = {file.resolve() for file in (*source.masks, *(() if in_place else source.files.values()))}
        for target in ((out / name if folder else out).resolve() for name in source.files):
            if target in kept:
                raise FileExistsError(
                    f"Writing to {out} would replace {target}, an input. Choose another name."
                )


def write_output(request: Request, contents: Mapping[str, bytes]) -> None:
    check_output(request)  # training takes a while, and a file may have appeared
    out = request.out.resolve()
    out.parent.mkdir(parents=True, exist_ok=True)
    if not request.input.is_dir():
        replace_file(out, *contents.values())
        return
    with tempfile.TemporaryDirectory(dir=out if out.exists() else out.parent, prefix=".") as scratch:
        staged = Path(scratch, "new")
        for name, content in contents.items():
            (staged / name).parent.mkdir(parents=True, exist_ok=True)
            (staged / name).write_bytes(content)
        if not out.exists():
            staged.rename(out)
            return
        for name in contents:  # whatever else the folder holds stays
            (out / name).parent.mkdir(parents=True, exist_ok=True)
            (staged / name).replace(out / name)
