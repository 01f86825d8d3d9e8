"""Writing the result: all of it or nothing, and over no file unasked."""

import os
from collections.abc import Mapping

from vadviz.impute.source import Input, Request
from vadviz.writing import check_writable, occupied, replace_file, replace_files


def check_output(request: Request, source: Input | None = None) -> None:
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
    if not request.overwrite and (occupied(out) if out.is_dir() else os.path.lexists(out)):
        raise FileExistsError(f"{out} exists. Choose another name, or add --overwrite.")
    if request.save_bundle and out.resolve().is_relative_to(request.save_bundle.resolve()):
        raise ValueError(f"{out} would be in the bundle's folder. Give --save-bundle a folder of its own.")
    for place in filter(None, (out, request.save_bundle)):
        check_writable(place)
    if source:
        kept = {file.resolve() for file in (*source.masks, *(() if in_place else source.files.values()))}
        for target in ((out / name if folder else out).resolve() for name in source.files):
            if target in kept:
                raise FileExistsError(
                    f"Writing to {out} would replace {target}, an input. Choose another name."
                )
            if target.is_dir():
                raise IsADirectoryError(f"Cannot write {target}, which is a folder. Move it.")


def write_output(request: Request, contents: Mapping[str, bytes]) -> None:
    check_output(request)  # training takes a while, and a file may have appeared
    out = request.out.resolve()
    if request.input.is_dir():
        replace_files(out, contents)
    else:
        out.parent.mkdir(parents=True, exist_ok=True)
        replace_file(out, *contents.values())
