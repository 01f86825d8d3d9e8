"""A bundle on disk: `manifest.json`, one safetensors file per part, and a model card."""

import hashlib
import json
import re
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

import torch
from safetensors import SafetensorError
from safetensors.torch import load_file, save
from torch import Tensor

from vadviz.checks import check_choice
from vadviz.files import read_limited
from vadviz.kinds import kind_named
from vadviz.kinds.kind import Data, Kind
from vadviz.methods import EXTRAS, TYPES, VAD, MaskedVAE, Method
from vadviz.paths import MANIFEST
from vadviz.writing import check_writable, latest, occupied, replace_files

FORMAT = "vadviz-bundle"
VERSION = 1
CARD, PICTURE = "README.md", "draws.png"
PART_NAME = re.compile(r"[a-z0-9][a-z0-9-]*")
MAX_MANIFEST_BYTES = 20_000_000  # room for the names of the widest table's columns


class NewerFormat(ValueError):
    """A part that is whole, but that only a later vadviz can read."""


@dataclass(repr=False, eq=False)
class Contents:
    kind: Kind
    models: dict[str, Method]
    about: dict[str, Any] = field(default_factory=dict)  # title, data, terms, training, scores and draws
    samples: Data | None = None
    sample_latents: dict[str, Tensor] = field(default_factory=dict)  # for each VAD's latent map

    def __post_init__(self) -> None:
        for method in self.models.values():
            method.home = method.home if method.guest else self.kind

    @property
    def wrapped(self) -> bool:
        """Whether its own VAD or VAE runs the user's module."""
        own = (method for method in self.models.values() if not method.guest)
        return any(isinstance(method, VAD) and method.unstorable for method in own)


def check_target(folder: Path, overwrite: bool) -> dict[str, Any]:
    """Refuse a folder that cannot be written, or that would be harmed. Returns its manifest, if any."""
    check_writable(folder)
    if not folder.is_file() and not occupied(folder):
        return {}
    try:
        manifest = _read_manifest(folder)
    except (OSError, ValueError):
        raise FileExistsError(f"{folder} exists and is not a bundle. Choose a new or empty folder.") from None
    if not overwrite:
        raise FileExistsError(
            f"{folder} already holds a bundle. Choose another folder, or pass overwrite=True (--overwrite)."
        )
    return manifest


def write(contents: Contents, card: dict[str, bytes], folder: Path, overwrite: bool) -> None:
    """Whatever goes wrong, the folder opens as the earlier bundle or as this one."""
    files = to_files(contents)
    earlier = check_target(folder, overwrite)
    replace_files(folder, files | card)
    for name in _listed_parts(earlier) - _listed_parts(_read_manifest(folder)):
        (folder / name).unlink(missing_ok=True)


def to_files(contents: Contents) -> dict[str, bytes]:
    """All that `read` needs, by the files' names."""
    for name, method in contents.models.items():
        if method.guest:
            raise ValueError(
                f"The method {name!r} is another bundle's. Save each, and join them after loading."
            )
        if method.unstorable:
            raise ValueError(f"The method {name!r} lives in memory only. {method.unstorable}")
    parts = _parts(contents)
    return parts | {MANIFEST: _manifest(contents, parts)}


def _listed_parts(manifest: dict[str, Any]) -> set[str]:
    """Even of a damaged manifest, so that a new bundle can take its place."""
    methods = manifest.get("methods")
    names = [*methods] if isinstance(methods, dict) else []
    with suppress(AttributeError, KeyError, TypeError):
        entries = manifest["methods"].values()
        names += [str(extra["part"]) for entry in entries for extra in entry.get("extras", {}).values()]
    names += ["samples"] if manifest.get("samples") else []
    names += ["kind"] if isinstance(kind := manifest.get("kind"), dict) and kind.get("tensors") else []
    pictured = isinstance(about := manifest.get("about"), dict) and about.get("draws")
    return {_part(name) for name in names if PART_NAME.fullmatch(name)} | ({PICTURE} if pictured else set())


def _manifest(contents: Contents, parts: dict[str, bytes]) -> bytes:
    names = {method: name for name, method in TYPES.items()}
    samples, extras = contents.samples, _extras(contents)
    manifest = {
        "format": FORMAT,
        "version": VERSION,
        "kind": {
            "type": contents.kind.name,
            "config": contents.kind.config(),
            "tensors": bool(contents.kind.tensors()),
        },
        "methods": {
            name: {
                "type": names[type(method)],
                "missing_rate": method.missing_rate,
                "config": method.config(),
                **({"decoder": owner} if (owner := _decoder_owner(contents, method)) else {}),
                "extras": {
                    key: {"part": extras[extra], "version": extra.version}
                    for key in EXTRAS
                    if (extra := getattr(method, key, None))
                },
            }
            for name, method in contents.models.items()
        },
        "samples": samples and {"classes": samples.classes, "note": samples.note},
        "about": contents.about,
        "sha256": {name: hashlib.sha256(content).hexdigest() for name, content in parts.items()},
    }
    text = json.dumps(manifest, indent=1, ensure_ascii=False, allow_nan=False)
    if len(content := f"{text}\n".encode()) > MAX_MANIFEST_BYTES:
        raise ValueError(
            f"The bundle's names and notes take {len(content):,} bytes, and the limit is "
            f"{MAX_MANIFEST_BYTES:,}. Shorten the names of its columns."
        )
    return content


def _extras(contents: Contents) -> dict[Any, str]:
    """The name of each one's part. Methods that share one share its file."""
    return {
        extra: f"{name}-{key}"
        for name, method in reversed(contents.models.items())
        for key in EXTRAS
        if (extra := getattr(method, key, None))
    }


def _decoder_owner(contents: Contents, method: Method) -> str | None:
    """The earlier method whose file holds this one's decoder too."""
    for name, other in contents.models.items():
        if other is method or not isinstance(method, MaskedVAE):
            break
        if type(other) is VAD and other.same_decoder(method):
            return name
    return None


def _parts(contents: Contents) -> dict[str, bytes]:
    parts = {name: method.state_dict() for name, method in contents.models.items()}
    for name, method in contents.models.items():
        if owner := _decoder_owner(contents, method):
            parts[name] = {key: value for key, value in parts[name].items() if key not in parts[owner]}
    parts |= {name: asdict(extra) for extra, name in _extras(contents).items()}
    if contents.kind.tensors():
        parts["kind"] = contents.kind.tensors()
    if samples := contents.samples:
        parts["samples"] = {f"latents.{name}": value for name, value in contents.sample_latents.items()}
        parts["samples"]["items"] = torch.tensor(samples.items)
        if samples.labels is not None:
            parts["samples"]["labels"] = torch.tensor(samples.labels)
    return {
        _part(name): save({key: _compact(value) for key, value in tensors.items()})
        for name, tensors in parts.items()
    }


def _compact(tensor: Tensor) -> Tensor:
    """Half the bytes wherever that loses nothing."""
    tensor = tensor.cpu().contiguous()
    lossless = tensor.dtype == torch.float32 and torch.equal(tensor.half().float(), tensor)
    return tensor.half() if lossless else tensor


def _part(name: str) -> str:
    if not PART_NAME.fullmatch(name):
        raise ValueError(f"the name {name!r} has more than lower-case letters, digits and hyphens")
    return f"{name}.safetensors"


def read(folder: Path) -> Contents:
    manifest = _read_manifest(folder)
    try:
        return _read_parts(manifest, folder)
    except NewerFormat:
        raise
    except (KeyError, TypeError, ValueError, RuntimeError, AttributeError) as error:
        cause = f"{MANIFEST} lacks {error}" if isinstance(error, KeyError) else " ".join(str(error).split())
        raise ValueError(f"The bundle in {folder} is damaged: {cause:.300}. Copy it again.") from error


def _read_manifest(folder: Path) -> dict[str, Any]:
    file = latest(folder, MANIFEST)
    content = read_limited(file, MAX_MANIFEST_BYTES)
    try:
        manifest = json.loads(content)
    except (ValueError, RecursionError) as error:
        raise ValueError(f"{file} is cut off or not JSON ({error}). Copy the bundle again.") from error
    if not isinstance(manifest, dict) or manifest.get("format") != FORMAT:
        raise ValueError(f"{file} is not a vadviz manifest. Pass a folder that `vadviz train` wrote.")
    if manifest.get("version") != VERSION:
        raise ValueError(
            f"{file} has format version {manifest.get('version')!r}, but this vadviz reads {VERSION}. "
            "If the bundle is newer, upgrade vadviz."
        )
    return manifest


def _read_tensors(manifest: dict[str, Any], folder: Path, name: str) -> dict[str, Tensor]:
    file = latest(folder, _part(name))
    try:
        tensors = load_file(file)
    except (SafetensorError, OSError) as error:
        raise ValueError(f"{file.name} is missing or cut off ({error})") from error
    if "sha256" in manifest:  # the earliest bundles have none
        with file.open("rb") as stream:
            if hashlib.file_digest(stream, "sha256").hexdigest() != manifest["sha256"][file.name]:
                raise ValueError(f"{file.name} has changed since it was saved, or belongs to another bundle")
    return {
        key: value.float() if value.dtype == torch.half else value.clone() for key, value in tensors.items()
    }


def _read_weights(manifest: dict[str, Any], folder: Path, name: str) -> dict[str, Tensor]:
    weights = _read_tensors(manifest, folder, name)
    if not all(value.isfinite().all() for value in weights.values()):
        raise ValueError(f"the weights of {name} are not finite")
    return weights


def _read_parts(manifest: dict[str, Any], folder: Path) -> Contents:
    entry = manifest["kind"]
    learned = _read_tensors(manifest, folder, "kind") if entry["tensors"] else {}
    kind = kind_named(entry["type"])(**entry["config"], **learned)
    contents = Contents(kind, {}, dict(manifest["about"]))
    if not manifest["methods"]:
        raise ValueError(f"{MANIFEST} lists no methods")
    extras: dict[str, Any] = {}
    for name, entry in manifest["methods"].items():
        weights = _read_weights(manifest, folder, name)
        if "decoder" in entry:
            weights |= contents.models[entry["decoder"]].state_dict()
        method = TYPES[check_choice("type of method", entry["type"], TYPES)].from_config(
            entry["config"], kind
        )
        method.load_state_dict(weights)
        method.missing_rate = float(entry["missing_rate"])
        for key, extra in entry.get("extras", {}).items():  # the earliest bundles have none
            if key not in EXTRAS or extra["version"] != EXTRAS[key].version:
                raise NewerFormat(f"The {key} of {name} in {folder} has a newer format. Upgrade vadviz.")
            if (part := extra["part"]) not in extras:
                extras[part] = EXTRAS[key](**_read_weights(manifest, folder, part))
            setattr(method, key, extras[part])
        contents.models[name] = method.requires_grad_(False)
    if entry := manifest["samples"]:
        tensors = _read_tensors(manifest, folder, "samples")
        items, labels = tensors.pop("items").numpy(), tensors.pop("labels", None)
        kind.read(items)
        classes = tuple(map(str, entry["classes"]))
        contents.samples = Data(
            items, None if labels is None else labels.numpy(), classes, str(entry["note"])
        )
        contents.sample_latents = {key.removeprefix("latents."): value for key, value in tensors.items()}
    return contents
