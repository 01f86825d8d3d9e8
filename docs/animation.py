"""Records the README's animation from the real explorer: `python -m docs.animation`.

The page's clock is moved on by hand between frames, so the pace is the player's own on any machine.
"""

import io
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from PIL import Image

from tests.browser import harness
from tests.browser.screen import ENDED, Screen

FILE = Path(__file__).parent / "pictures" / "painting.gif"
FRAME = 80  # ms
READING = 35  # frames for which a result stays
STROKE = np.array([(0.72, 0.36), (0.48, 0.46), (0.76, 0.48), (0.42, 0.6), (0.76, 0.62)])  # across the ankle


def frames(screen: Screen) -> Iterator[Image.Image]:
    page = screen.page

    def frame() -> Image.Image:
        for _ in range(2):  # one half to ask the kernel, and one to draw its answer
            page.clock.run_for(FRAME // 2)
            page.wait_for_timeout(150)
        return Image.open(io.BytesIO(page.screenshot(clip=page.locator(".vv-app").bounding_box()))).convert(
            "RGB"
        )

    def to_the_end() -> Iterator[Image.Image]:
        yield from (frame() for _ in range(4))
        while not ENDED.search(screen.status.inner_text()):
            yield frame()
        yield from [frame()] * READING

    screen.clear()
    screen.press("Gap")  # which closes it
    screen.settled()
    page.locator(".vv-chart .js-plotly-plot").first.wait_for()
    page.clock.pause_at(time.time() + 1)
    page.mouse.move(*screen.at(*STROKE[0]))
    yield from (frame() for _ in range(5))
    page.mouse.down()
    for point in np.concatenate(np.linspace(STROKE[:-1], STROKE[1:], 6, axis=1)[:, 1:]):
        page.mouse.move(*screen.at(*point))
        yield frame()
    page.mouse.up()
    page.mouse.move(0, 0)
    yield from to_the_end()
    for _ in range(2):  # the fair encoder, and then new damage
        screen.root.locator(".vv-next").dispatch_event("click")
        yield from to_the_end()


def save(pictures: list[Image.Image]) -> None:
    """With one palette and no dithering, text stays crisp and a frame holds only what has changed."""
    few = np.concatenate(pictures[:: len(pictures) // 6])[
        ::2
    ]  # with many more pixels, Pillow's sums overflow
    palette = Image.fromarray(few).quantize(255, Image.Quantize.MAXCOVERAGE, kmeans=3)
    # The last comes first too, for a viewer that shows one frame.
    first, *rest = (
        picture.quantize(palette=palette, dither=Image.Dither.NONE) for picture in [pictures[-1], *pictures]
    )
    durations = [FRAME] * (len(pictures) + 1)
    first.save(FILE, save_all=True, append_images=rest, duration=durations, loop=0)


def main() -> None:
    with (
        tempfile.TemporaryDirectory() as scratch,
        harness.server(["vadviz", "serve"], Path(scratch), harness.NO_REAL_FACES) as (address, _),
        harness.chromium() as browser,
    ):
        page = browser.new_page(viewport={"width": 1366, "height": 768})
        page.clock.install()
        page.goto(address)
        save(list(frames(Screen(page))))
    print(f"Wrote {FILE}, {FILE.stat().st_size / 1e6:.2f} MB.")


if __name__ == "__main__":
    main()
