"""A scene as the Python code that opens it."""

import os
import textwrap
from typing import Any

from vadviz.bundle import Bundle, load
from vadviz.host.catalog import Catalog
from vadviz.paths import shipped_names
from vadviz.scene.saved import Restored, capture
from vadviz.scene.scene import checksum


def python(catalog: Catalog, draft: Restored) -> str:
    """Whatever the user named appears only through `repr`, so it stays data."""
    shown, scene = draft.scene, capture(draft.scene, draft.step or 0)
    fillable = not shown.kind.encode(shown.kind.hide(shown.item, shown.observed)[None]).refused
    source = catalog.sources[shown.dataset]
    models = [shown.bundle.model(entry.method) for entry in shown.panels.entries]
    own = any(model.user_defined or model.guest for model in models)
    if not own and (name := _shipped_name(shown.bundle)):
        scene["dataset"], opening = name, f"bundle = {name!r}"
    elif catalog.served or isinstance(source, Bundle):
        opening = f"bundle = {shown.dataset!r}  # put the bundle, or its folder, here"
    else:
        opening = f"bundle = {os.fspath(source)!r}"
    damage = []
    if shown.damage.operator is not None:
        amounts = "".join(
            f", {key}={value}" for key, value in scene.pop("damage").items() if key != "operator"
        )
        damage = [f"explorer.damage = vadviz.Damage(operator=operator{amounts})  # put your function here"]
    # The explorer needs a gallery, even when the scene brings its own item.
    data = ""
    if not shown.bundle.samples and scene["item"]:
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
            *damage,
            *(_PRINTS if fillable else []),
            "explorer\n",
        ]
    )


def _shipped_name(bundle: Bundle) -> str | None:
    """By its weights, since a bundle that the user trained may have the same data and the same name."""
    name = bundle.about.get("data")
    same = name in shipped_names() and checksum(load(name, device="cpu")) == checksum(bundle)
    return name if same else None


_PRINTS = [
    "run = explorer.trajectory  # the final answers are in explorer.results",
    "step = min(explorer.step, len(run.loss) - 1)",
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
