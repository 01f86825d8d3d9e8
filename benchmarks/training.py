"""How an epoch scales, against dense Adam, and the memory of training: `python -m benchmarks.training`."""

import resource
import subprocess
import sys
import tempfile
import time

import torch

import vadviz
from vadviz.methods import VAD
from vadviz.methods.settings import Settings
from vadviz.methods.trainer import Split, Trainer
from vadviz.models.posterior import Posterior

SETTINGS = Settings(batch_size=32)  # the authors'


class DenseTrainer(Trainer):
    """The same loop, with the whole table of posteriors as one parameter of torch's fastest Adam."""

    def __init__(self, *arguments) -> None:
        super().__init__(*arguments)
        self.dense = self.table.values.requires_grad_()
        self.optimiser.add_param_group({"params": [self.dense], "lr": SETTINGS.posterior_rate})

    def step(self, rows: torch.Tensor, noise: torch.Tensor) -> torch.Tensor:
        posterior = Posterior(*self.dense[rows].chunk(2, dim=1))
        x, observed = self.training.x[rows], self.training.observed[rows]
        loss = self.method.objective.loss(self.method.decoder, posterior, x, observed, noise).sum()
        self.optimiser.zero_grad()
        (loss / len(rows)).backward()
        self.optimiser.step()
        return loss.detach()


def epoch_seconds(trainer_type: type[Trainer], x: torch.Tensor) -> float:
    data = Split(x, torch.ones_like(x, dtype=torch.bool))
    method = VAD(SETTINGS.architecture(784, True), SETTINGS.objective())
    trainer = trainer_type(method, data, data, SETTINGS, torch.device("cpu"))
    started = time.perf_counter()
    trainer.run_epoch()
    return time.perf_counter() - started


def peak_gigabytes() -> float:
    """Of `vadviz train` on all the images with every method. Later epochs allocate nothing new."""
    with tempfile.TemporaryDirectory() as scratch:
        command = [
            sys.executable,
            "-m",
            "vadviz",
            "train",
            "fashion-mnist",
            "--epochs",
            "2",
            "-o",
            f"{scratch}/bundle",
        ]
        subprocess.run(command, check=True, capture_output=True)
    return (
        resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss
        * (1 if sys.platform == "darwin" else 1024)
        / 1e9
    )


def main() -> None:
    print(f"peak memory of training on FashionMNIST: {peak_gigabytes():.2f} GB (target: under 2)")
    x = torch.from_numpy(vadviz.load_data("fashion-mnist").items).flatten(1) / 255
    epoch_seconds(Trainer, x[:1000])  # warms up
    small = sum(epoch_seconds(Trainer, x[:6000]) for _ in range(5)) / 5
    large, dense = epoch_seconds(Trainer, x), epoch_seconds(DenseTrainer, x)
    print(f"an epoch: 6,000 images {small:.2f} s, 60,000 images {large:.1f} s, dense Adam {dense:.1f} s")
    print(f"ten times the items: {large / small:.1f} times the time (target: at most 12)")
    print(f"against dense Adam: {dense / large:.1f} times faster (target: at least 3)")


if __name__ == "__main__":
    main()
