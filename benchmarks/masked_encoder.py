"""How the shipped bundles got their `vae-masked`, with their other weights left as they were.

    python -m benchmarks.masked_encoder fashion-mnist -o FOLDER

Run it again to resume.
"""

import argparse
from dataclasses import replace
from pathlib import Path
from typing import cast

import torch
from tqdm import trange

import vadviz
from vadviz.methods import VAD, masked
from vadviz.methods.settings import Settings
from vadviz.methods.trainer import TrainingContext
from vadviz.training.checkpoint import Checkpoint
from vadviz.training.priors import training_data


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("name")
    parser.add_argument("-o", "--out", type=Path, required=True)
    args = parser.parse_args()
    bundle = vadviz.load(args.name, device="cpu")
    vad, settings = cast(VAD, bundle.model("vad")), Settings(**bundle.kind.defaults.settings)
    trainer = masked.MaskedTrainer(vad, TrainingContext(training_data(bundle), settings, torch.device("cpu")))
    checkpoint = Checkpoint(args.out.parent, f"{args.out.name}-checkpoint", trainer)
    checkpoint.resume()
    for _ in trange(len(trainer.history), trainer.epochs):
        trainer.advance()
        checkpoint.save()
    (rival := trainer.finish()).prior = vad.prior
    replace(bundle, models=bundle.models | {masked.NAME: rival}).save(args.out)


if __name__ == "__main__":
    main()
