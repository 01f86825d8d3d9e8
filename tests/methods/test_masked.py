"""`vae-masked`: an encoder for the VAD's own decoder."""

import pytest
import torch

import vadviz
from vadviz.methods import masked
from vadviz.paths import shipped_names


@pytest.mark.parametrize("name", shipped_names())
def test_it_has_the_vads_decoder_and_copes_with_gaps(name):
    bundle = vadviz.load(name)
    assert bundle.model("vae-masked").same_decoder(bundle.model("vad"))
    assert bundle.model("vae-masked").objective == bundle.model("vad").objective
    items = bundle.samples.items[:30]
    observed = vadviz.random_mask("random", items.shape)
    errors = vadviz.compare(bundle, items, observed, ["vad", "vae", "vae-masked"]).mean
    assert errors["vae-masked"] < min(1.5 * errors["vad"], 0.65 * errors["vae"])


def test_training_teaches_it_gaps(tiny, blobs):
    observed = vadviz.random_mask("random", blobs.shape, 0.7)
    errors = vadviz.compare(tiny, blobs, observed, ["vae", "vae-masked"]).mean
    assert errors["vae-masked"] < 0.5 * errors["vae"]
    assert tiny.model("vae-masked").same_decoder(tiny.model("vad"))


def test_the_finished_encoder_is_the_one_that_was_trained(blobs, train_tiny):
    trainers = {}
    bundle = train_tiny(
        blobs, methods=[masked.NAME], watch=lambda progress: trainers.update(progress.trainers)
    )
    trainer, batch = trainers[masked.NAME], bundle.encode(blobs[:9], vadviz.random_mask("half", (8, 10)))
    trained = trainer.posterior(batch.x, batch.observed).mean
    finished = bundle.model(masked.NAME).encoder(batch.x, batch.observed).mean
    assert torch.allclose(finished, trained, atol=0.1) and trained.abs().max() > 0.5
