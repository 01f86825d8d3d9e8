from dataclasses import replace

import numpy as np
import pytest
import torch

import vadviz
from tests.explorer.widgets import Browser
from vadviz.methods.inference import Options


def only(bundle, *methods):
    return replace(bundle, models={name: bundle.models[name] for name in methods})


def pairs(view):
    info = view.ask("open", dataset="own")
    methods = {method["name"]: method for method in info["methods"]}
    names = {pair["name"]: [*pair["methods"], info["baselines"][0]] for pair in info["pairs"]}
    return {pair: [methods[name] for name in shown] for pair, shown in names.items()}


@pytest.mark.parametrize(
    ("pair", "names", "labels"),
    [
        ("incomplete", ["vad-incomplete", "vae-incomplete"], ["VAD", "VAE"]),
        ("plus", ["vad-plus", "vae-robust"], ["VAD+", "Inpainting network"]),
        ("amortisation", ["vae-optimised", "vae"], ["Optimised VAE", "VAE"]),
    ],
)
def test_python_chooses_the_pair_and_the_view_follows(explorer, view, pair, names, labels):
    heard = []
    explorer.observe(lambda change: heard.append((change.old, change.new)), "pair")
    explorer.pair = pair
    panels = pairs(view)[view.saved["pair"]]
    assert [panel["label"] for panel in panels] == [*labels, "Gaussian"]
    assert len({panel["colour"] for panel in panels}) == 3
    assert all(panel["calibrated"] for panel in panels)
    results = explorer.results
    assert list(results) == [panel["name"] for panel in panels] == [*names, "gaussian"]
    hidden = ~explorer.observed
    assert explorer.trajectory.decoded[-1][hidden] == pytest.approx(
        results[names[0]].filled[hidden], abs=1e-3
    )
    view.edit(pair="complete", options=pairs(view)["complete"][0]["options"])
    assert heard == [("complete", pair), (pair, "complete")]
    assert not explorer.failures


def test_the_incomplete_pair_has_its_own_training_and_its_own_map(view):
    panels = pairs(view)["incomplete"][:2]
    assert [panel["trained"] for panel in panels] == ["trained with 50% missing"] * 2
    first, second = (view.ask("map", dataset="own", method=name) for name in ("vad", panels[0]["method"]))
    assert not np.allclose(first["points"], second["points"])


def test_a_bundle_offers_only_the_pairs_that_it_has(fashion, opened):
    explorer = opened(only(fashion, "vad", "vae", "vad-incomplete", "mean"))
    assert list(pairs(Browser(explorer))) == ["complete", "amortisation", "best"]
    with pytest.raises(ValueError, match=r"Unknown pair 'plus'\. Choose one of: complete, amortisation"):
        explorer.pair = "plus"
    assert list(explorer.results) == ["vad", "vae", "mean"]
    assert list(opened(only(fashion, "vad", "mean")).results) == ["vad", "mean"]
    with pytest.raises(ValueError, match="needs a VAD; got gaussian, mean"):
        vadviz.explore(only(fashion, "gaussian", "mean"))


def test_each_sort_of_method_keeps_its_own_options(explorer, view, fashion):
    def shown():
        return [view.saved["options"][name] for name in ("learning_rate", "max_steps", "start")]

    view.edit(options={"max_steps": 7, "start": "prior"})
    explorer.pair = "plus"
    own = fashion.model("vad-plus").resolve(Options())
    assert shown() == [own.learning_rate, own.max_steps, own.start]
    assert len(explorer.trajectory.loss) > 8
    for start in pairs(view)["plus"][0]["starts"]:
        view.edit(options={"start": start})
        assert np.isfinite(explorer.trajectory.hidden_error).all()
    explorer.pair = "amortisation"
    assert (shown(), pairs(view)["amortisation"][0]["starts"]) == ([0.1, 300, "encoder"], ["encoder"])
    explorer.pair = "incomplete"
    assert (shown(), len(explorer.trajectory.loss)) == ([0.1, 7, "prior"], 8)
    assert not explorer.failures


def test_the_amortisation_gap_runs_from_the_encoders_answer_on_the_vaes_own_map(explorer, view, fashion):
    explorer.pair = "amortisation"
    run = view.run()
    assert explorer.trajectory.decoded[0].ravel() == pytest.approx(run["finals"][1]["decoded"], abs=1e-5)
    before, after, unshocked = bounds(view)
    assert before > 2 * after
    assert 0 < unshocked - after < (before - after) / 4  # most of it is the shock of the zeros

    chart = view.ask("map", dataset="own", method="vae")
    items = torch.from_numpy(fashion.samples.items / 255).float().flatten(1)
    encoded = fashion.model("vae").infer(items, torch.ones_like(items, dtype=torch.bool), Options()).mean
    expected = encoded.numpy() @ chart["plane"].reshape(64, 2)
    assert chart["points"] == pytest.approx(expected.ravel(), rel=1e-3, abs=1e-5)
    assert (chart["labels"], chart["classes"][0]) == (fashion.samples.labels.tolist(), "T-shirt")


def bounds(view, **changes):
    return view.ask("bounds", saved=view.saved | {"pair": "amortisation"} | changes)["bounds"]


@pytest.mark.parametrize("options", [{}, {"max_steps": 5, "learning_rate": 1e-6}])
def test_the_gap_is_that_of_a_long_search_whatever_the_panel_does(view, fashion, options):
    model, short = fashion.model("vae"), []
    observed = np.ones((28, 28), bool)
    observed[:, 14:] = False
    x, known = fashion.encode(fashion.samples.items[:3], observed).on(model.device)
    best = model.infer(x, known, Options(start="encoder", max_steps=1500, tolerance=0))
    with torch.no_grad():
        losses = [model.objective.loss(model.decoder, best, x, known, noise) for noise in model.noise(64, 0)]
    for index, longest in enumerate(torch.stack(losses).mean(dim=0).tolist()):
        short.append(bounds(view, index=index, mask=observed.tolist(), options=options)[1] - longest)
    assert abs(np.mean(short)) < 1


def test_with_nothing_hidden_there_is_no_shock(view):
    before, after, unshocked = bounds(view, mask="none", options={})
    assert unshocked == before > after


@pytest.mark.parametrize("method", ["vad", "vae"])
def test_a_bundle_without_samples_maps_its_first_two_axes(fashion, opened, method):
    bundle = replace(vadviz.load("fashion-mnist"), samples=None, sample_latents={})
    chart = Browser(opened(bundle, fashion.samples.items[:2])).ask("map", dataset="own", method=method)
    assert (len(chart["points"]), chart["labels"]) == (0, [])
    assert np.array_equal(chart["plane"].reshape(64, 2), np.eye(64, 2))
