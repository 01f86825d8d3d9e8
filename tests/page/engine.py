"""The page's engine under Node.js, beside the library on the same weights and noise."""

import json
import shutil
import subprocess
from pathlib import Path

import numpy as np
import playwright
import torch

from vadviz.page.contents import contents, paper_pair

NODE = shutil.which("node") or Path(playwright.__file__).parent / "driver" / "node"
EARLY = 20  # steps


def drive(task, given, cases):
    job = json.dumps({"task": task, "contents": given, "cases": cases})
    done = subprocess.run(
        [NODE, Path(__file__).with_name("drive.js")], input=job, capture_output=True, text=True, check=False
    )
    assert done.returncode == 0, done.stderr[-2000:]
    return json.loads(done.stdout)


def floats(values):
    """JSON has null for NaN."""
    return np.array(values, float)


def torch_noise(size, seed):
    """The draws that `optimise` makes, in its order."""
    generator = torch.Generator().manual_seed(seed)
    return torch.cat([torch.randn(size, generator=generator) for _ in range(152)]).tolist()


def fill(bundle, masks):
    """The page's answers for the bundle's first samples, each with its index as the seed."""
    size = next(iter(paper_pair(bundle).values())).architecture.latent_size
    cases = [
        {"index": index, "observed": observed.ravel().tolist(), "noise": torch_noise(size, index)}
        for index, observed in enumerate(masks)
    ]
    return drive("fill", contents(bundle), cases)


def differences(bundle, masks):
    """How far the page is from Python, with a row for each mask. Answers are in the unit of the errors."""
    vad, vae = paper_pair(bundle)
    rows = []
    for index, (observed, page) in enumerate(zip(masks, fill(bundle, masks), strict=True)):
        truth = bundle.kind.read(bundle.samples.items[index]).values
        shown, unit = bundle.kind.hide(truth, observed[None])[0], bundle.kind.error_unit(truth).item()
        steps = list(bundle.steps(shown, None, vad, seed=index))
        encoded = bundle.inpaint(shown, None, vae, std=False).decoded
        losses = np.array([step.loss for step in steps[: EARLY + 1]])
        miss = (floats(page["last"]["decoded"]) - steps[-1].decoded.ravel()) / unit
        rows.append(
            {
                "vae": np.abs(floats(page["vae"]["decoded"]) - encoded.ravel()).max() / unit,
                "early loss": (np.abs(page["loss"][: EARLY + 1] - losses) / np.maximum(losses, 1)).max(),
                "last": np.abs(miss).max(),
                "steps": abs(len(page["loss"]) - len(steps)),
            }
        )
    return {name: np.array([row[name] for row in rows]) for name in rows[0]}


def varied_masks(bundle, count):
    """Every kind of mask and every part in turn, at rates from 0.1 to 0.9."""
    kind, items = bundle.kind, bundle.kind.read(bundle.samples.items).values
    names = [*kind.mask_kinds * max(1, len(kind.parts)), *kind.parts]
    rates = np.random.default_rng(0).uniform(0.1, 0.9, count)
    return [
        kind.draw_mask(names[index % len(names)], items[index : index + 1], rates[index], index)[0]
        for index in range(count)
    ]
