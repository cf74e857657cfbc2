"""From a slider's move to a redrawn grid of 32 images of 128 pixels, in Chromium."""

import tempfile
from pathlib import Path
from statistics import median

import numpy as np
from PIL import Image
from skimage import data

from benchmarks.common import hardware
from tests.browser.harness import Server, chromium
from tests.files import encoded, write_zip

MOVES = 20

# From the key press to the first frame after every new picture has been decoded.
WATCH_REDRAW = """() => {
  const images = () => [...document.querySelectorAll(".st-key-draws img")];
  const before = images().at(-1).src;
  window.redrawn = new Promise((resolve) => document.addEventListener("keydown", async (event) => {
    while (images().at(-1)?.src === before) await new Promise(requestAnimationFrame);
    await Promise.all(images().map((image) => image.decode()));
    requestAnimationFrame(() => resolve(performance.now() - event.timeStamp));
  }, { capture: true, once: true }));
}"""


def photographs() -> dict[str, bytes]:
    rng, photo = np.random.default_rng(0), Image.fromarray(data.astronaut())
    corners = rng.integers(0, 384, (800, 2))
    return {
        f"site {place % 4}/class {place // 4 % 5}/{place}.png": encoded(photo.crop((x, y, x + 128, y + 128)))
        for place, (x, y) in enumerate(corners)
    }


def seconds_of_moves() -> list[float]:
    with tempfile.TemporaryDirectory() as home, Server(Path(home)) as server, chromium() as browser:
        page = browser.new_page(viewport={"width": 1400, "height": 1000})
        page.set_default_timeout(120_000)
        page.goto(f"{server.url}/data")
        page.locator("input[type=file]").first.set_input_files(write_zip(Path(home) / "a.zip", photographs()))
        page.wait_for_url("**data=data-*")
        page.goto(page.url.replace("/data?", "/augmentations?") + "&recipe=hue+rotation")
        page.locator(".sda-gallery >> nth=1").first.wait_for()
        assert (
            page.locator(".st-key-draws img").evaluate_all("all => all.map(one => one.naturalWidth)")
            == [128] * 32
        )
        page.get_by_role("slider").first.focus()
        times = []
        for _ in range(MOVES):
            page.wait_for_timeout(1000)
            page.evaluate(WATCH_REDRAW)
            page.keyboard.press("ArrowRight")
            times.append(page.evaluate("window.redrawn") / 1000)
    return times


def main() -> None:
    times = seconds_of_moves()
    print(hardware())
    print(f"hue and rotation, {MOVES} moves: median {median(times):.3f} s, slowest {max(times):.3f} s")


if __name__ == "__main__":
    main()
