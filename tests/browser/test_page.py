"""The exported page, for what is its own. Most tests of the view run on it too."""

import threading
from dataclasses import replace
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
from playwright.sync_api import expect

from tests.browser.screen import Screen
from vadviz.page import export
from vadviz.scene import links


def test_it_carries_the_methods_asked_for_and_says_what_it_lacks(from_disk, tmp_path):
    file = export("faces-68", tmp_path / "page.html", methods=["vad"])
    screen = from_disk(file=file, query=links.to_query({"mask": "mouth", "pair": "plus"}))
    screen.hides(20)
    expect(screen.alert).to_contain_text("does not have the pair “plus”")
    expect(screen.root.locator(".vv-panel strong")).to_have_text(["VAD", "Truth"])
    expect(screen.button("Uncertainty")).to_have_count(0)
    for words in ("leaves out the methods vae,", "non-commercial research only"):
        expect(screen.page.locator("footer")).to_contain_text(words)
    screen.finish()
    assert len(screen.page.workers) == 1


def test_a_bundles_own_words_stay_text(from_disk, tiny, tmp_path):
    words = "</script></title><!--<b>Größe</b> & $title"
    labels = np.zeros(len(tiny.samples.items), int)
    scores = {"items": words, "measures": {"missing": words}, "masks": {words: {"vad": {"missing": 1}}}}
    bundle = replace(
        tiny,
        about={"title": words, "terms": words, "scores": scores},
        samples=replace(tiny.samples, labels=labels, classes=(words,), note=words),
    )
    screen = from_disk(file=export(bundle, tmp_path / "my page.html", with_items=True))
    assert screen.page.title().startswith(words)
    screen.press("Latent path")
    for place in (
        "h1",
        "#scores + p",
        "footer p:has-text('Größe') >> nth=-1",
        "thead",
        ".vv-browse",
        ".vv-note",
        ".vv-panels",
        ".vv-charts",
    ):
        expect(screen.page.locator(place)).to_contain_text(words)
    expect(screen.page.locator("b")).to_have_count(0)
    screen.finish()


def test_it_works_from_a_static_host(new_page, exported):
    file = exported("fashion-mnist")
    with ThreadingHTTPServer(
        ("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=file.parents[1])
    ) as host:
        threading.Thread(target=host.serve_forever, daemon=True).start()
        try:
            page = new_page()
            page.goto(f"http://127.0.0.1:{host.server_port}/{file.parent.name}/{file.name}")
            Screen(page).reaches(3)
        finally:
            host.shutdown()
