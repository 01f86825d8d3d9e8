"""What the Share menu takes out of the explorer. The browser draws the pictures: see sheet.js."""

import csv
import io
import math
import os
import textwrap
from typing import Any

import numpy as np
from PIL import Image, ImageOps

from vadviz.bundle import Bundle, load, shipped_names
from vadviz.checks import check_count
from vadviz.explorer import frames, snapshot
from vadviz.explorer.exchange import MAX_UPLOAD_BYTES
from vadviz.explorer.player import Player
from vadviz.explorer.run import Run
from vadviz.explorer.scene import checksum

GIF_FRAMES = 36
GIF_SIZE = (1400, 500)  # the most
GIF_MILLISECONDS = (700, 120, 2000)  # of the first frame, those between, and the last


def finished_run(player: Player) -> Run:
    player.sync()
    if player.run is None:
        raise ValueError(f"There is no run to export. {player.obstacle}")
    player.run.finish()
    return player.run


def curves(run: Run) -> bytes:
    """A row for each step, with the methods that answer at once as constant columns."""
    lead, *others = (entry.name for entry in run.entries)
    table = csv.writer(text := io.StringIO())
    table.writerow(
        ["step", f"{lead}_loss", f"{lead}_observed_error", *(f"{n}_hidden_error" for n in (lead, *others))]
    )
    for step, answer in zip(run.steps, run.answers, strict=True):
        gaps = (shown.errors["missing"] for shown in (answer, *run.others))
        values = (step.loss, answer.errors["incomplete"], *gaps)
        table.writerow([step.index, *(float(value) if math.isfinite(value) else "" for value in values)])
    return text.getvalue().encode()


def python(player: Player) -> str:
    """Whatever the user named appears only through `repr`, so it stays data."""
    catalog, scene = player.catalog, snapshot.capture(player)
    source = catalog.sources[catalog.name]
    if name := _shipped_name(player.scene.bundle):
        scene["dataset"], opening = name, f"bundle = {name!r}"
    elif catalog.served or isinstance(source, Bundle):
        opening = f"bundle = {catalog.name!r}  # put the bundle, or its folder, here"
    else:
        opening = f"bundle = {os.fspath(source)!r}"
    # The explorer needs a gallery, even when the scene brings its own item.
    data = ""
    if not player.scene.bundle.samples and scene["item"]:
        data = ", np.array(scene['item']['values'], scene['item']['dtype'])"
    return "\n".join(
        [
            *(["import numpy as np"] if data else []),
            "import vadviz\n",
            opening,
            "scene = {",
            *(f"    {key!r}: {_literal(value)}," for key, value in scene.items()),
            "}",
            f"explorer = vadviz.explore(bundle{data}, scene=scene)",
            *(_PRINTS if player.run else []),
            "explorer\n",
        ]
    )


def _shipped_name(bundle: Bundle) -> str | None:
    """By its weights, since a bundle that the user trained may have the same data and the same name."""
    name = bundle.about.get("data")
    same = name in shipped_names() and checksum(load(name, device="cpu")) == checksum(bundle)
    return name if same else None


_PRINTS = [
    "run, step = explorer.trajectory, explorer.step  # the final answers are in explorer.results",
    "print(f'step {step}: loss {run.loss[step]:.6g}, gap error {run.hidden_error[step]:.6g}')",
]


def _literal(value: Any) -> str:
    text, indent = repr(value), " " * 8
    if len(text) < 80 or not isinstance(value, list | dict):
        return text
    if isinstance(value, list) and isinstance(value[0], str):  # the mask, as a picture
        lines = [f"{indent}{row!r}," for row in value]
    else:
        lines = textwrap.wrap(text[1:-1], 100, initial_indent=indent, subsequent_indent=indent)
    return "\n".join([text[0], *lines, f"    {text[-1]}"])


def film(player: Player) -> tuple[dict[str, Any], list[bytes]]:
    """The steps that the GIF shows: all of the first, where most changes, and fewer later on."""
    run = finished_run(player)
    last = len(run.steps) - 1
    count = min(GIF_FRAMES, last + 1)
    steps = np.arange(count) + ((last + 1 - count) * np.linspace(0, 1, count) ** 3).round().astype(int)
    shots = [{"position": step, "panels": frames.panels(player.scene, run, step)} for step in steps.tolist()]
    buffers = [shot["panels"][0]["decoded"]["buffer"] for shot in shots]
    for shot in shots:
        for panel in shot["panels"]:
            del panel["decoded"]
    return {"run": player.runs, "shots": shots}, buffers


def gif(sizes: Any, content: bytes) -> bytes:
    """Joins the PNGs that the browser drew. `sizes` has the length of each in `content`."""
    if not isinstance(sizes, list) or not 0 < len(sizes) <= GIF_FRAMES or len(content) > MAX_UPLOAD_BYTES:
        raise ValueError(f"A GIF takes 1 to {GIF_FRAMES} pictures, of {MAX_UPLOAD_BYTES:,} bytes in all.")
    stream = io.BytesIO(content)
    files = [stream.read(check_count("A picture's size", size, 1, len(content))) for size in sizes]
    # One palette for all, so that what stands still neither flickers nor is stored again.
    first, last = _picture(files[0]), _picture(files[-1])
    both = Image.new("RGB", (first.width, 2 * first.height))
    both.paste(first)
    both.paste(last, (0, first.height))
    # Pillow looks a colour up by its top 6 bits, so the palette is chosen by those, and stretched later.
    palette = ImageOps.posterize(both, 6).quantize(255, dither=Image.Dither.NONE)
    head, *rest = (_picture(file).quantize(palette=palette, dither=Image.Dither.NONE) for file in files)
    for picture in (head, *rest):
        picture.putpalette([min(255, round(value * 255 / 252)) for value in palette.getpalette() or ()])
    opening, between, ending = GIF_MILLISECONDS
    durations = [opening, *[between] * (len(rest) - 1), ending] if rest else ending
    head.save(out := io.BytesIO(), "GIF", save_all=True, append_images=rest, duration=durations, loop=0)
    return out.getvalue()


def _picture(file: bytes) -> Image.Image:
    try:
        image = Image.open(io.BytesIO(file), formats=["PNG"])
        if image.width <= GIF_SIZE[0] and image.height <= GIF_SIZE[1]:
            return image.convert("RGB")
    except (OSError, SyntaxError, Image.DecompressionBombError):
        pass
    raise ValueError(f"Each picture of a GIF must be a PNG within {GIF_SIZE}. Export it again.")
