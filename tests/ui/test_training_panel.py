import _thread
import signal
import threading

import plotly.graph_objects as go
import pytest

import vadviz

SMALL = {"latent_size": 4, "width": 32, "batch_size": 32}


def test_the_panel_trains_what_train_does_and_draws_it(blobs, train_tiny, same_weights):
    panel = vadviz.watch_training(blobs, epochs=12, **SMALL)
    assert same_weights(panel.result(), train_tiny(blobs))
    assert (panel.status["text"], panel.status["done"]) == ("Finished.", 1)
    curves, latents = map(go.Figure, panel.figures)
    assert len(curves.data[0].y) == 12
    assert curves.data[0].y[-1] < curves.data[0].y[0]
    assert len(latents.data[0].x) == 360
    assert [row["label"] for row in panel.pictures["rows"]] == ["VAD", "VAE"]


def test_an_interrupt_stops_the_run_and_running_the_cell_again_takes_over(blobs, tmp_path):
    def start():
        return vadviz.watch_training(blobs, epochs=10**6, checkpoints=tmp_path, **SMALL)

    signal.signal(signal.SIGINT, signal.default_int_handler)  # a background shell has it ignored
    first = start()
    threading.Timer(0.3, _thread.interrupt_main).start()
    with pytest.warns(UserWarning, match="stopped early"):
        assert first.result().about["training"]["stopped"]
    second, third = start(), start()
    third.stop()
    assert third.result().about["training"]["stopped"]
    assert first.status["done"] < second.status["done"] < third.status["done"]


def test_a_failure_is_shown_and_raised(blobs):
    panel = vadviz.watch_training(blobs, epochs=0)
    with pytest.raises(ValueError, match="epochs"):
        panel.result()
    assert panel.status["failed"]
    assert "epochs must be" in panel.status["text"]
