"""A scene as text: in a file, in a link, and in the address of the dashboard that shows it."""

import base64
import json
import time
import zlib
from collections.abc import Callable
from typing import Any
from urllib.parse import parse_qs

from vadviz.explorer import snapshot
from vadviz.explorer.player import Player
from vadviz.formats.text import decode

MAX_FILE_BYTES = 1_000_000
MAX_LINK = 7000  # characters; common proxies refuse a request line of over 8 kB
QUIET = 0.2  # seconds that a scene must last before the address follows it


def to_file(scene: dict[str, Any]) -> bytes:
    """A key a line, and a row of the mask a line, so that a person can read and edit it."""

    def line(key: str, value: Any) -> str:
        text = json.dumps(value, indent=2 if key == "mask" else None, allow_nan=False)
        return f'  "{key}": ' + text.replace("\n", "\n  ")

    return ("{\n" + ",\n".join(line(*entry) for entry in scene.items()) + "\n}\n").encode()


def from_file(name: str, content: bytes) -> Any:
    if len(content) > MAX_FILE_BYTES:
        raise ValueError(f"{name} is over the limit of {MAX_FILE_BYTES:,} bytes. Choose a saved scene.")
    try:
        scene = json.loads(decode(content, name).strip())
    except (json.JSONDecodeError, RecursionError) as error:
        raise ValueError(f"{name} is not JSON ({error}). Choose a saved scene, or save it again.") from error
    if not isinstance(scene, dict) or "format" not in scene:
        raise ValueError(f'{name} is no scene: it lacks "format": "{snapshot.FORMAT}". Choose a saved scene.')
    return scene


def to_query(scene: dict[str, Any]) -> str:
    packed = zlib.compress(json.dumps(scene, separators=(",", ":")).encode(), 9)
    token = base64.urlsafe_b64encode(packed).decode().rstrip("=")
    if len(token) > MAX_LINK:
        raise ValueError(
            f"This scene's link would have {len(token):,} characters, and the limit is {MAX_LINK:,}. "
            "Save the scene as a file."
        )
    return f"scene={token}"


def from_query(link: str) -> Any:
    """What a whole link or its query asks for: a scene, a data set alone, or nothing (None)."""
    query = parse_qs(link.strip().partition("#")[0].split("?", 1)[-1], keep_blank_values=True)
    if "scene" not in query:
        return {"dataset": query["dataset"][-1]} if "dataset" in query else None
    token = query["scene"][-1]
    if len(token) > MAX_LINK:
        raise ValueError(f"It has {len(token):,} characters, and the limit is {MAX_LINK:,}. Ask for a file.")
    try:
        inflater = zlib.decompressobj()
        text = inflater.decompress(base64.urlsafe_b64decode(token + "=="), MAX_FILE_BYTES)
        if inflater.eof and isinstance(scene := json.loads(text), dict):  # at the end is a checksum
            return scene
    except (ValueError, zlib.error, RecursionError):
        pass
    raise ValueError("It is damaged or cut short. Ask for it again.")


class Address:
    """Hands `show` the query of each scene that lasts, so that a moving hand never waits for one."""

    def __init__(self, player: Player, show: Callable[[str], None]) -> None:
        self._player, self._show = player, show
        self._opening: tuple | None = self._state()[:-1]
        self._seen: tuple = ()
        self._due: float | None = None

    def tick(self) -> float | None:
        """Returns the seconds until there is more to do, if ever."""
        player, state = self._player, self._state()
        if state[:-1] == self._opening and (player.playing or player.at_end):
            return None  # a plain address stays plain until the visitor does something
        self._opening = None
        if state != self._seen:
            self._seen, self._due = state, time.perf_counter() + QUIET
        if self._due is None:
            return None
        if (wait := self._due - time.perf_counter()) > 0:
            return wait
        self._due = None
        try:
            self._show(to_query(snapshot.capture(player) | {"step": state[-1]}))
        except ValueError:  # too long, and an older scene's link would mislead
            self._show("")
        return None

    def _state(self) -> tuple:
        player = self._player
        return player.scene, player.scene.revision, player.view, None if player.playing else player.position
