"""The page's words about its bundle, as HTML. Whatever comes from the bundle stays text."""

import math
import re
from collections.abc import Collection
from html import escape

import numpy as np

from vadviz.bundle import Bundle
from vadviz.bundle.card import training_gaps
from vadviz.page.tour import Stop

Errors = dict[str, float]  # of each method, under one mask


def absent(bundle: Bundle, carried: Collection[str]) -> str:
    left = [name for name in bundle.methods if name not in carried]
    methods = f"the method{'s' * (len(left) > 1)} {', '.join(left)}, " if left else ""
    return escape(f"This page leaves out {methods}the Uncertainty view, several searches and mask files.")


def steps(omitted: Collection[Stop]) -> str:
    items = "".join(f"<li>{escape(str(stop))}</li>" for stop in omitted)
    return f"<p>These steps of the tour do not run here:</p><ul>{items}</ul>" if items else ""


def verdict(bundle: Bundle, carried: Collection[str]) -> str:
    """Which methods beat all those on show, so that these do not pass for the best."""
    _, masks = _scored(bundle)
    if not masks:
        return (
            "<p>This bundle has not been scored. On the data sets that come with vadviz, its VAD+ and "
            "inpainting network fill better than any method here.</p>"
        )
    wins = {
        name: sum(
            all(errors.get(name, math.inf) < errors.get(shown, 0) for shown in carried)
            for errors in masks.values()
        )
        for name in bundle.methods
    }
    rivals = "".join(
        f"<li>{escape(f'{bundle.models[name].label} ({name})')}, on {count} of {len(masks)} test masks</li>"
        for name, count in sorted(wins.items(), key=lambda win: -win[1])
        if count
    )
    return f"<p>The vadviz library has better fills. All here lose to:</p><ul>{rivals}</ul>" if rivals else ""


def scores(bundle: Bundle, carried: Collection[str]) -> str:
    """The model card's table of held-out errors."""
    caption, masks = _scored(bundle)
    if not masks:
        return ""
    titles = ["method", "training values missing", *map(_mask_name, masks)]
    heads = "".join(f'<th scope="col">{escape(title)}</th>' for title in titles)
    rows = "".join(_row(bundle, name, masks.values(), name in carried) for name in bundle.methods)
    return (
        f'<h2 id="scores">Held-out errors</h2><p>{escape(caption)} The lowest is bold, and the shaded '
        'methods run in this page.</p><div class="vp-scores" tabindex="0" role="group" '
        f'aria-labelledby="scores"><table><thead><tr>{heads}</tr></thead><tbody>{rows}</tbody></table></div>'
    )


def _scored(bundle: Bundle) -> tuple[str, dict[str, Errors]]:
    if not (scored := bundle.about.get("scores")):
        return "", {}
    try:
        return f"{scored['measures']['missing']}, on {scored['items']}.", {
            mask: {name: float(row["missing"]) for name, row in rows.items() if row["missing"] is not None}
            for mask, rows in scored["masks"].items()
        }
    except (AttributeError, KeyError, TypeError, ValueError) as error:
        raise ValueError(
            f"This bundle's scores are damaged ({error!r:.80}). Redo them with `vadviz evaluate --write`."
        ) from error


def _mask_name(name: str) -> str:
    return re.sub(r"^MCAR (0\.\d+)$", lambda match: f"{float(match[1]):.0%} scattered", name)


def _row(bundle: Bundle, name: str, masks: Collection[Errors], here: bool) -> str:
    method = bundle.models[name]
    cells = "".join(f"<td>{_cell(errors, name)}</td>" for errors in masks)
    return (
        f'<tr class="{"vp-here" if here else ""}"><th scope="row">{escape(method.label)}</th>'
        f"<td>{training_gaps(method)}</td>{cells}</tr>"
    )


def _cell(errors: Errors, name: str) -> str:
    if name not in errors:
        return "none"
    text = np.format_float_positional(errors[name], 3, fractional=False, trim="-")
    return f"<strong>{text}</strong>" if errors[name] == min(errors.values()) else text


def terms(bundle: Bundle, playground: Bundle) -> str:
    """Paragraphs, without the quotation marks of the model card's Markdown."""
    text = str(bundle.about.get("terms", "Trained on its author's own data, whose terms apply."))
    if text != playground.about["terms"]:
        text += f"\n\nThe playground's model and pictures are from {playground.about['terms']}"
    paragraphs = re.split(r"\n\s*\n", re.sub(r"^> ?", "", text, flags=re.MULTILINE))
    return "\n".join(f"<p>{escape(paragraph)}</p>" for paragraph in paragraphs)
