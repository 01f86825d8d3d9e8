import subprocess
import sys
from itertools import count

import numpy as np
import pytest

import vadviz
from vadviz.methods.plus import training as plus_training
from vadviz.paper.train import VADTraining
from vadviz.training.build import Diverged
from vadviz.training.checkpoint import exclusive

# Dies with no chance to clean up, after the VAD's third epoch is saved and before the VAE's is in place.
KILLED = """
import os, pathlib, signal, sys, numpy, torch, vadviz
torch.set_num_threads(1)
replace, saves = pathlib.Path.replace, []
def dying(self, target):
    saves.append(target)
    if len(saves) == 6:
        self.write_bytes(self.read_bytes()[:100])
        os.kill(os.getpid(), signal.SIGKILL)
    return replace(self, target)
pathlib.Path.replace = dying
vadviz.train(numpy.load(sys.argv[1]), out=sys.argv[2], latent_size=4, width=32, epochs=12, batch_size=32)
"""


@pytest.mark.slow
def test_a_killed_run_resumes_to_the_same_weights(blobs, train_tiny, same_weights, tmp_path):
    np.save(tmp_path / "blobs.npy", blobs)
    killed = subprocess.run([sys.executable, "-c", KILLED, tmp_path / "blobs.npy", tmp_path / "out"])
    assert killed.returncode == -9
    epochs = []
    resumed = train_tiny(blobs, out=tmp_path / "out", watch=lambda progress: epochs.append(progress.epoch))
    assert epochs == [*range(3, 13), 1, *range(1, 13)]  # then the second stage's round, and the masked VAE
    assert same_weights(resumed, train_tiny(blobs))
    assert sorted(path.name for path in tmp_path.iterdir()) == ["blobs.npy", "out"]


@pytest.mark.slow
def test_an_interrupt_in_mid_epoch_and_a_stop_both_resume(
    blobs, train_tiny, same_weights, tmp_path, monkeypatch
):
    step, steps = VADTraining.step, count(1)

    def interrupted(self, rows, noise):
        loss = step(self, rows, noise)
        if next(steps) == 26:  # an epoch has 12
            raise KeyboardInterrupt
        return loss

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(VADTraining, "step", interrupted)
        train_tiny(blobs, out=tmp_path / "out")
    stopped = train_tiny(blobs, out=tmp_path / "out", watch=lambda progress: progress.epoch == 5)
    assert stopped.about["training"]["stopped"] == ["vad", "vae", "vae-robust", "vad-plus", "vae-masked"]
    whole = train_tiny(blobs)
    assert not same_weights(stopped, whole)
    assert same_weights(train_tiny(blobs, out=tmp_path / "out"), whole)


@pytest.mark.slow
def test_a_stop_in_the_second_stage_keeps_its_methods_and_resumes(
    blobs, train_tiny, same_weights, tmp_path, monkeypatch
):
    monkeypatch.setattr(plus_training, "ROUND", 300)
    out = tmp_path / "out"
    stopped = train_tiny(
        blobs, out=out, watch=lambda progress: "vad-plus" in progress.trainers and progress.epoch == 2
    )
    assert stopped.about["training"]["stopped"] == ["vae-robust", "vad-plus", "vae-masked"]
    whole = train_tiny(blobs)
    assert set(whole.methods) - set(stopped.methods) == {"vae-masked"}  # which had not begun
    assert not same_weights(stopped, whole, ["vad-plus"])
    assert same_weights(train_tiny(blobs, out=out), whole)
    assert same_weights(vadviz.load(out), whole)


def test_resuming_something_else_is_refused_with_the_reason(blobs, train_tiny, tmp_path):
    train_tiny(blobs, checkpoints=tmp_path, epochs=1)
    saved = (tmp_path / "vad.safetensors").read_bytes()
    with pytest.raises(ValueError, match="width was 32 and is now 8"):
        train_tiny(blobs, checkpoints=tmp_path, epochs=1, width=8)
    with pytest.raises(ValueError, match="data or its gaps have changed"):
        train_tiny(blobs, checkpoints=tmp_path, epochs=1, missing_rate=0.1)
    with exclusive(tmp_path), pytest.raises(OSError, match="Another training run"):
        train_tiny(blobs, checkpoints=tmp_path, epochs=1)
    assert (tmp_path / "vad.safetensors").read_bytes() == saved
    (tmp_path / "vad.safetensors").write_bytes(saved[:-9])
    with pytest.raises(ValueError, match=r"vad\.safetensors is damaged"):
        train_tiny(blobs, checkpoints=tmp_path, epochs=1)


@pytest.mark.slow
def test_divergence_gives_advice_and_keeps_the_last_good_state(blobs, train_tiny, same_weights, tmp_path):
    def sabotage(progress):
        if progress.epoch == 6:  # one that is validated
            progress.trainers["vad"].table.values[0] = np.inf

    with pytest.raises(Diverged, match=r"VAD diverged in epoch 7\. Lower learning_rate") as failure:
        train_tiny(blobs, out=tmp_path / "out", watch=sabotage)
    assert same_weights(failure.value.bundle, train_tiny(blobs, watch=lambda progress: progress.epoch == 6))
    assert same_weights(failure.value.bundle, vadviz.load(tmp_path / "out-before-divergence"))
    assert same_weights(train_tiny(blobs, out=tmp_path / "out"), train_tiny(blobs))


@pytest.mark.parametrize("rate", [1, 1e3, 1e6])
def test_a_wild_learning_rate_never_gives_a_broken_bundle(blobs, train_tiny, rate):
    with pytest.raises(Diverged, match="Lower learning_rate") as failure:
        train_tiny(vadviz.load("menpo").samples.items[:100], learning_rate=rate, depth=4)
    if bundle := failure.value.bundle:
        assert all(value.isfinite().all() for value in bundle.model("vad").parameters())


def test_a_bundle_in_the_way_is_refused_before_training(tiny, blobs, train_tiny, tmp_path):
    tiny.save(tmp_path)
    with pytest.raises(FileExistsError):
        train_tiny(blobs, out=tmp_path, watch=lambda _: pytest.fail("training began"))
    with pytest.raises(ValueError, match="inside out"):
        train_tiny(blobs, out=tmp_path / "new", checkpoints=tmp_path / "new" / "saves")


def test_numpys_numbers_serve_as_settings(blobs, train_tiny, tmp_path):
    train_tiny(blobs, out=tmp_path / "out", seed=np.int64(1), epochs=np.int32(1), noise=np.float32(0.5))
    assert vadviz.load(tmp_path / "out").about["training"]["settings"]["noise"] == 0.5


@pytest.mark.parametrize(
    ("kind", "mask"), [("images", "random"), ("images", "strokes"), ("landmarks", "random")]
)
@pytest.mark.slow
def test_poisoning_the_hidden_training_values_changes_no_weight(blobs, train_tiny, same_weights, kind, mask):
    items = blobs if kind == "images" else vadviz.load("menpo").samples.items[:200]
    shuffled = np.random.default_rng(3).permutation(len(items))  # training shuffles first, and then masks
    observed = vadviz.random_mask(mask, items.shape, 0.5, seed=3)[np.argsort(shuffled)]
    poisoned = items.copy()
    poisoned[~observed] = 1 - poisoned[~observed]
    options = {"missing_rate": 0.5, "mask": mask, "seed": 3, "epochs": 3}
    clean = train_tiny(items, **options)
    assert same_weights(clean, train_tiny(poisoned, **options))
    poisoned[~observed] = np.nan  # the data's own gaps are the same thing
    assert same_weights(clean, train_tiny(poisoned, seed=3, epochs=3))
    poisoned[observed] = poisoned[observed][::-1] if kind == "images" else poisoned[observed] ** 2
    assert not same_weights(clean, train_tiny(poisoned, seed=3, epochs=3), ["vad"])
