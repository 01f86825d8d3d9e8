"""What a saved notebook holds: the replies with which a view shows one scene when there is no kernel.

Notebooks get passed on, so it has a budget, and of items that are not public it has only the one on show.
"""

import json

from vadviz.bundle.own_items import PUBLIC_NOTES, own_samples
from vadviz.host import replies
from vadviz.host.answers import spaced
from vadviz.host.wire import Reply, pack
from vadviz.scene.scene import Scene

STEPS_BYTES, RACE_BYTES = 2_000_000, 1_000_000  # for all panels' steps, and for the searches' own pictures
INDENT = 10  # about that of a step's lines in a notebook's file


def of(scene: Scene, run: Reply, presenter: bool) -> Reply:
    """`run` is the reply that has all of its steps."""
    tracks, lead = run["tracks"], _mapped(scene)
    last = max(1, *(len(track["steps"]) for track in tracks)) - 1
    share = STEPS_BYTES // max(1, sum(len(track["steps"]) > 1 for track in tracks))
    state = replies.scene(scene, last, playing=False) | {"presenter": presenter}
    kept = [
        track | {"steps": _within(track["steps"], share), "ending": track["ending"] or "stopped"}
        for track in tracks
    ]
    mapped = scene.panels.starts(scene.panels.entries[lead]) and tracks[lead]["steps"]
    recording: Reply = {
        "sync": {"revision": 0, "state": state, "notice": ""},
        "open": replies.dataset_info(scene.dataset, scene.bundle, scene.gallery),
        "run": run | {"tracks": kept},
        "map": _map(scene) if mapped else None,
    }
    if not scene.gallery.own and scene.gallery.note.startswith(PUBLIC_NOTES):
        page = scene.gallery.page(scene.index or 0)
        return recording | {"items": replies.items(scene.display, scene.gallery, page)}
    name = "This item" if scene.index is None else f"Item {scene.index}"
    shown = replies.items(scene.display, scene.gallery, [] if scene.index is None else [scene.index])
    recording["open"]["gallery"] |= {"labels": [], "classes": [], "note": "Only the item on show is saved"}
    recording["run"]["message"] = run["message"].replace(scene.name, name, 1)
    return recording | {"items": [item | {"name": name} for item in shown]}


def _mapped(scene: Scene) -> int:
    """The panel whose latent space is the map."""
    return scene.panels.lead if scene.panels.racer is None else scene.panels.racer


def _map(scene: Scene) -> Reply:
    found = replies.latent_map(scene.bundle, scene.panels.entries[_mapped(scene)].method)
    if own_samples(scene.bundle):  # each point is one of them
        return found | {"points": pack(scene.item[:0]), "labels": [], "classes": []}
    return found


def _within(steps: list[Reply], budget: int) -> list[Reply]:
    """A view fills the place of a step that is left out with the one before it."""
    plain = [{key: part for key, part in step.items() if key != "searches"} for step in steps]
    pictured = _fitting([step for step in plain if "decoded" in step], budget)
    raced = _fitting([step for step in steps if "searches" in step], RACE_BYTES)
    kept = {step["index"]: step for step in (*plain[:1], *pictured, *plain[-1:], *raced)}
    return [kept[index] for index in sorted(kept)]


def _fitting(steps: list[Reply], budget: int) -> list[Reply]:
    """The last is always among them."""
    room = budget // len(json.dumps(steps[-1:], indent=INDENT)) - 2
    earlier = [step for at, step in enumerate(steps[:-1]) if room > 1 and spaced(at, len(steps), room)]
    return earlier + steps[-1:]
