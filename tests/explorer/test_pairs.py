import json
from dataclasses import replace

import numpy as np
import plotly.graph_objects as go
import pytest
import torch
from vadviz.explorer.player import Player

import vadviz
from tests.explorer.widgets import control, settle
from vadviz.explorer import amortisation, plots
from vadviz.explorer.catalog import Catalog
from vadviz.explorer.projection import latent_map_of
from vadviz.methods.inference import Options


def finished(bundle, pair, **options):
    player = Player(Catalog(bundle, None))
    player.scene.set_pair(pair)
    player.scene.set_options(**options)
    player.seek(10_000)
    return player


def only(bundle, *methods):
    return replace(bundle, models={name: bundle.models[name] for name in methods})


@pytest.mark.parametrize(
    ("pair", "names", "labels"),
    [
        ("incomplete", ["vad-incomplete", "vae-incomplete"], ["VAD", "VAE"]),
        ("plus", ["vad-plus", "vae-robust"], ["VAD+", "Robust VAE"]),
        ("amortisation", ["vae-optimised", "vae"], ["Optimised VAE", "VAE"]),
    ],
)
def test_python_chooses_the_pair_and_the_switch_follows(explorer, pair, names, labels):
    heard = []
    explorer.observe(lambda change: heard.append((change.old, change.new)), "pair")
    explorer.pair = pair
    panels = settle(explorer)["panels"]
    assert [panel["label"] for panel in panels] == [*labels, "Gaussian"]
    assert len({panel["colour"] for panel in panels}) == 3
    assert [panel["calibrated"] for panel in panels] == [pair == "plus", pair == "plus", False]
    results = explorer.results
    assert list(results) == [*names, "gaussian"]
    hidden = ~explorer.observed
    assert explorer.trajectory.decoded[-1][hidden] == pytest.approx(
        results[names[0]].filled[hidden], abs=1e-3
    )
    assert control(explorer, "Pair").value == pair
    control(explorer, "Pair").value = "complete"
    settle(explorer)
    assert heard == [("complete", pair), (pair, "complete")]
    assert not explorer.failures


def test_a_bundle_offers_only_the_pairs_that_it_has(fashion):
    explorer = vadviz.explore(only(fashion, "vad", "vae", "vad-incomplete", "mean"))
    assert [pair for _, pair in control(explorer, "Pair").options] == ["complete", "amortisation"]
    with pytest.raises(ValueError, match=r"Unknown pair 'plus'\. Choose one of: complete, amortisation"):
        explorer.pair = "plus"
    assert list(explorer.results) == ["vad", "vae", "mean"]
    explorer.close()
    with pytest.raises(ValueError, match="needs a VAD, its VAE and a baseline; got vad, mean"):
        vadviz.explore(only(fashion, "vad", "mean"))


def test_the_optimiser_controls_show_what_is_in_force_for_each_method(explorer, fashion):
    def shown():
        settle(explorer)
        return [control(explorer, name).value for name in ("Learning rate", "Step limit", "Start")]

    control(explorer, "Step limit").value = 7
    control(explorer, "Start").value = "prior"
    explorer.pair = "plus"
    own = fashion.model("vad-plus").resolve(Options())
    assert shown() == [own.learning_rate, own.max_steps, own.start]
    assert len(explorer.trajectory.loss) > 8
    for _, start in control(explorer, "Start").options:
        control(explorer, "Start").value = start
        assert np.isfinite(explorer.trajectory.hidden_error).all()
    explorer.pair = "amortisation"
    assert (shown(), control(explorer, "Start").disabled) == ([0.1, 300, "encoder"], True)
    explorer.pair = "incomplete"
    assert (shown(), len(explorer.trajectory.loss)) == ([0.1, 7, "prior"], 8)
    assert not explorer.failures


def test_the_amortisation_gap_runs_from_the_encoders_answer_on_the_vaes_own_map(fashion):
    run = finished(fashion, "amortisation").run
    assert run.steps[0].decoded == pytest.approx(run.others[0].decoded, abs=1e-5)
    bound, chart = json.loads(json.dumps(plots.figures(run), allow_nan=False))
    before, after = amortisation.bounds(run)
    assert before > 2 * after
    assert bound["data"][1]["y"] == pytest.approx([before] * 2, rel=1e-3)
    assert f"≈ {before - after:.0f} nats" in go.Figure(bound).layout.annotations[1].text

    plane, _ = latent_map_of(fashion, "vae")
    items = torch.from_numpy(fashion.samples.items[fashion.samples.labels == 0] / 255).float().flatten(1)
    encoded = fashion.model("vae").infer(items, torch.ones_like(items, dtype=torch.bool), Options()).mean
    traces = {trace.name: trace for trace in go.Figure(chart).data}
    assert traces["T-shirt"].x == pytest.approx((encoded.numpy() @ plane)[:, 0], rel=1e-3, abs=1e-5)
    assert [*traces["encoder"].x, *traces["encoder"].y] == pytest.approx(
        run.steps[0].latent @ plane, rel=1e-3
    )


@pytest.mark.parametrize("options", [{}, {"kl_weight": 5}, {"sampling_noise": 0}])
def test_an_optimiser_that_stands_still_shows_no_gap(fashion, options):
    before, after = amortisation.bounds(finished(fashion, "amortisation", learning_rate=1e-6, **options).run)
    assert after == pytest.approx(before, rel=0.05)


@pytest.mark.parametrize("pair", ["plus", "amortisation"])
def test_a_dragged_face_is_followed_by_every_pair(pair, monkeypatch):
    monkeypatch.delenv("VADVIZ_DATA", raising=False)
    player = finished("faces-68", pair)
    scene = player.scene
    scene.draw_mask("mouth")
    player.seek(300)
    before = player.run.steps[-1].decoded
    scene.drag(8, scene.item[8] + (0, 25))  # the chin, downwards
    player.sync()
    assert player.run.steps[player.position].decoded[57, 1] > before[57, 1] + 1  # the lower lip


@pytest.mark.parametrize("pair", ["complete", "amortisation"])
def test_a_bundle_without_samples_maps_the_path_alone(fashion, pair):
    bundle = replace(vadviz.load("fashion-mnist"), samples=None, sample_latents={})
    player = Player(Catalog(bundle, fashion.samples.items[:2]))
    player.scene.set_pair(pair)
    player.seek(3)
    path = plots.figures(player.run)[1]["data"][0]
    assert path["x"] == pytest.approx(player.run.trajectory().latent[:, 0], rel=1e-3)
