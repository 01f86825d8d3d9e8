/** The main job in Firefox, which Playwright drives only in a build of its own: `node firefox.mjs FIREFOX URL`. */

import assert from "node:assert/strict";
import process from "node:process";
import puppeteer from "puppeteer-core";

const [executablePath, address] = process.argv.slice(2);
// Every host but loopback goes to a proxy that is not there.
const offline = {
  "network.proxy.type": 1,
  "network.proxy.socks": "127.0.0.1",
  "network.proxy.socks_port": 1,
};
const browser = await puppeteer.launch({
  browser: "firefox",
  executablePath,
  extraPrefsFirefox: offline,
  timeout: 120_000,
});
try {
  const [page, faults] = [await browser.newPage(), []];
  page.setDefaultTimeout(120_000);
  page.on("pageerror", (error) => faults.push(error.message));
  await page.setViewport({ width: 1366, height: 900 });
  await page.goto(address);

  const shows = (selector, pattern) =>
    page.waitForFunction(
      (selector, pattern) => new RegExp(pattern).test(document.querySelector(selector)?.textContent),
      {},
      `.vv-explorer[aria-busy=false] ${selector}`,
      pattern,
    );
  const press = (name) =>
    page.locator(`::-p-xpath(//button[. = "${name}" or @aria-label = "${name}"])`).click();
  const picture = () => page.$eval("[aria-label='VAD answer']", (canvas) => canvas.toDataURL());

  await shows("[role=status]", "converged");
  await press("Gap");
  await press("Clear");
  await shows(".vv-input", "gap0 of");
  const { x, y, width, height } = await (await page.$(".vv-surface")).boundingBox();
  await page.mouse.move(x + 0.05 * width, y + height / 2);
  await page.mouse.down();
  await page.mouse.move(x + 0.95 * width, y + height / 2);
  await page.mouse.up();
  await shows(".vv-input", "112 of");
  await shows("[role=status]", "converged");
  const final = await picture();

  await page.focus("[aria-label='Scrub through the run']");
  await page.keyboard.press("Home");
  await shows("[role=status]", "step 0, paused");
  await press("Step forward");
  await shows("[role=status]", "step 1, paused");
  await page.waitForFunction(
    () => document.querySelectorAll(".vv-chart[data-step='1'] .main-svg .trace").length === 3,
  );
  assert.notEqual(await picture(), final);

  await press("Undo");
  await shows(".vv-error", "nothing hidden");
  await press("Randomize");
  await shows(".vv-input", "392 of");
  await shows(".vv-best", "gap error 0\\.0");
  assert.deepEqual(faults, []);
} finally {
  await browser.close();
}
