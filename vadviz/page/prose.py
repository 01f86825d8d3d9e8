"""The page's words about its bundle, as HTML. Whatever comes from the bundle stays text."""

import re
from collections.abc import Collection
from html import escape

from vadviz.bundle import Bundle

PAIR = "This page runs the paper&rsquo;s pair, whose VAE was never taught to fill a gap."


def scores(bundle: Bundle, shown: Collection[str]) -> str:
    """The held-out errors of all the bundle's methods, so that the two on show do not pass for the best."""
    if not (scored := bundle.about.get("scores")):
        return (
            f"<p>{PAIR} On the data sets that come with vadviz, its VAD+ and robust VAE fill better than "
            "either, and a plain Gaussian often does. This bundle has not been scored.</p>"
        )
    try:
        caption = f"{scored['measures']['missing']}, on {scored['items']}."
        columns = {
            mask: {name: float(row["missing"]) for name, row in rows.items() if row["missing"] is not None}
            for mask, rows in scored["masks"].items()
        }
    except (AttributeError, KeyError, TypeError, ValueError) as error:
        raise ValueError(
            f"This bundle's scores are damaged ({error!r:.80}). Redo them with `vadviz evaluate --write`."
        ) from error
    lost = sum(min(errors, key=errors.__getitem__) not in shown for errors in columns.values() if errors)
    verdict = f"Others in vadviz beat both on {lost} of these {len(columns)} masks." if lost else ""
    heads = "".join(f'<th scope="col">{escape(_mask_name(mask))}</th>' for mask in columns)
    rows = [
        _row(bundle, name, columns.values(), name in shown)
        for name in dict.fromkeys([*shown, *bundle.methods])
    ]
    return (
        f'<p>{PAIR} {verdict}</p><div tabindex="0" role="group" aria-label="Held-out errors"><table>'
        f"<caption>{escape(caption)} The lowest is bold; shaded rows run here.</caption>"
        f'<thead><tr><th scope="col">method, training data missing</th>{heads}</tr></thead>'
        f"<tbody>{''.join(rows)}</tbody></table></div>"
    )


def _mask_name(name: str) -> str:
    return re.sub(r"^MCAR (0\.\d+)$", lambda match: f"scattered {float(match[1]):.0%}", name)


def _row(bundle: Bundle, name: str, columns: Collection[dict[str, float]], here: bool) -> str:
    method, cells = bundle.models[name], []
    for errors in columns:
        text = f"{errors[name]:.3g}" if name in errors else "none"
        best = name in errors and errors[name] == min(errors.values())
        cells.append(f"<td><strong>{text}</strong></td>" if best else f"<td>{text}</td>")
    head = (
        f'<th scope="row">{escape(method.label)} <span class="vv-soft">{method.missing_rate:.0%}</span></th>'
    )
    return f'<tr class="{"vp-here" if here else ""}">{head}{"".join(cells)}</tr>'


def terms(bundle: Bundle) -> str:
    """Paragraphs, without the quotation marks of the model card's Markdown."""
    text = str(bundle.about.get("terms", "Trained on its author's own data, whose terms apply."))
    paragraphs = re.split(r"\n\s*\n", re.sub(r"^> ?", "", text, flags=re.MULTILINE))
    return "\n".join(f"<p>{escape(paragraph)}</p>" for paragraph in paragraphs)
