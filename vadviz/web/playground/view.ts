/** The playground on screen: the gap, the map of the loss, the decoded pictures and the posteriors. */

import type { Landscape } from "../lessons/landscape.ts";
import type { Latent, Subject } from "../types/common.d.ts";
import type { Playground } from "./playground.ts";
import { button, choice, offers } from "../kit/controls.ts";
import { box, editing, element, painter, setText, signed, soft, watcher } from "../kit/dom.ts";
import { gapOf } from "../scene/scene.ts";
import { images } from "../ui/draw/images.ts";
import { GalleryView } from "../ui/gallery.ts";
import { PlayBar } from "../ui/play-bar.ts";
import { Surface } from "../ui/surface.ts";
import { RAMP, atlas, shaded } from "./backgrounds.ts";
import { CloseUp } from "./closeup.ts";
import { GapsChart } from "./inference-gaps.ts";
import { LatentMap } from "./map.ts";
import { Walk } from "./walk.ts";

const BRUSH = 6;
const FINEST = 720; // pixels along the landscape's side, beyond which a stroke would lag
const MARGIN = 1; // of loss above the grid's lowest, beyond which the VAD has stopped somewhere else
const ABOUT =
  "This small VAD has a latent of just two numbers, so it can be drawn as a map. The ground is the loss: " +
  "how badly each latent’s picture fits the pixels that are left, plus a pull towards zero. Valleys are pale. Paint, and they move.";

const figure = (area: string, title: string, note: Node, ...content: Node[]): HTMLElement =>
  element(
    "figure",
    { class: area },
    element("figcaption", {}, element("strong", {}, title), note),
    ...content,
  );

const spell = (latent: Latent) => `(${latent.map((value) => signed(value, 2)).join(", ")})`;

/** A latent's picture, with its numbers under it. */
function card(title: string, landscape: Landscape) {
  const [place, height, miss] = [box("soft vv-place"), element("div"), box("soft")];
  const canvas = element("canvas", { role: "img", "aria-label": `${title} picture` });
  return {
    root: figure("vv-panel", title, soft(), canvas, place, height, miss),
    show(latent: Latent, subject: Subject) {
      const { decoded, loss, error } = landscape.score(latent, subject);
      images.answer(canvas, subject, decoded, "decoded", "");
      setText(place, spell(latent));
      setText(height, `loss ${loss.toFixed(1)}`);
      setText(miss, error === null ? "nothing hidden" : `gap error ${error.toPrecision(3)}`);
    },
  };
}

function verdict({ scene: { subject }, landscape, info }: Playground, path: Latent[], low: number): string {
  if (!subject.observed.includes(1))
    return "With every pixel hidden only the prior is left: a bowl round zero.";
  const rest = path[path.length - 1];
  const { loss } = landscape.score(rest, subject);
  const [end, lowest] = [loss.toFixed(1), low.toFixed(1)];
  if (rest.some((value) => Math.abs(value) > info.reach))
    return `The VAD rolls off the edge of the map, and stops at a loss of ${end}. The cross lies at ${lowest}.`;
  return loss > low + MARGIN
    ? `The VAD stops at a loss of ${end}, but the cross lies lower, at ${lowest}. It feels only the slope under it. Start it somewhere else.`
    : `The VAD ends at a loss of ${end}, about as low as the map goes. Can you find a start that traps it?`;
}

/** A function that draws it again. */
export function field(playground: Playground, root: HTMLElement, signal: AbortSignal) {
  const { act, info, scene, landscape, player, notice } = playground;
  const chosen = { tool: "Brush", backdrop: "Loss", click: "Decodes" };
  let probe: Latent = [1, 1.3];
  let walking = false;
  let terrain: ReturnType<Landscape["terrain"]> & { picture: HTMLCanvasElement };
  let tiles: HTMLCanvasElement | undefined;

  const visit = (latent: Latent, onWalk: boolean) => {
    [probe, walking] = [latent, onWalk];
    schedule();
  };
  const startAt = (start: Playground["start"]) => act(() => (playground.start = start));
  const reseed = () => Object.assign(playground, { start: "prior", seed: playground.seed + 1 });
  const gallery = new GalleryView(act);
  const tool = choice("Tool", (name) => act(() => (chosen.tool = name)));
  const backdrop = choice("Map shows", (name) => act(() => (chosen.backdrop = name)));
  const click = choice("A click on the map", (name) => act(() => (chosen.click = name)));
  const surface = new Surface(act, () => ({ tool: chosen.tool, size: BRUSH }));
  const map = new LatentMap(info, {
    move: (latent) => visit(latent, false),
    release: () => chosen.click !== "Decodes" && startAt(probe),
    enter: () => startAt(probe),
  });
  const walk = new Walk(playground, (latent) => visit(latent, true));
  const playBar = new PlayBar(player, act, reseed);
  const [ball, guessed, probed] = ["VAD", "Encoder", "Probe"].map((title) => card(title, landscape));
  const [closeUp, gaps] = [new CloseUp(info, () => schedule()), new GapsChart(info.colour)];
  ball.root.style.setProperty("--vv-method", info.colour);
  probed.root.classList.add("vv-probe");
  const [gap, low, high, ramp] = [soft(), soft(), soft(), element("i")];
  ramp.style.background = `linear-gradient(to right, ${RAMP.map((colour) => `rgb(${colour})`)})`;
  const scale = box("ramp", low, ramp, high);
  const outcome = element("p", { class: "vv-outcome", "aria-live": "polite" });
  const undo = button("Undo", () => act(() => scene.history.undo()));
  const clear = button("Clear", () => act(() => scene.clear()));
  const starts = [
    button("Start at the probe", () => startAt(probe)),
    button("Start near zero", () => startAt("zero")),
    button("Start at the encoder", () => act(() => playground.startAtGuess())),
  ];
  const model = soft(
    `The model was ${info.trained}. Two numbers hold little detail, so its pictures are blurred.`,
  );
  const tools = element(
    "div",
    {},
    editing(tool.root),
    editing(box("row", undo, clear)),
    element("p", {}, ABOUT),
    model,
  );

  playground.root.replaceChildren(notice.root, root);
  root.append(
    gallery.root,
    box("painting", figure("", "Paint a gap", gap, editing(surface.canvas)), tools),
    box(
      "map",
      figure("", "The latent space", scale, map.canvas),
      box("line", backdrop.root, soft("A click"), click.root),
    ),
    box(
      "results",
      box("pair", ball.root, guessed.root, probed.root),
      playBar.root,
      outcome,
      editing(box("line", ...starts)),
      box("posteriors", closeUp.root, gaps.root),
    ),
    walk.root,
  );
  const differs = { terrain: watcher(), path: watcher(), gaps: watcher(), guess: watcher() };
  const schedule = painter(draw, [map.canvas], signal);
  return schedule;

  function draw(now: number, epoch: number) {
    player.tick(now);
    const { descent, posteriors, stale } = playground;
    const [{ position, playing, atEnd }, { subject }] = [player, scene];
    if (differs.terrain(scene.entry, scene.edit.mask, epoch)) {
      const found = landscape.terrain(subject);
      const side = Math.min(FINEST, Math.round((map.canvas.clientWidth || 64) * devicePixelRatio));
      terrain = { ...found, picture: shaded(found.grid, side) };
      setText(low, `low ${found.low.toFixed(0)}`);
      setText(high, `${found.high.toFixed(0)} high`);
      setText(gap, gapOf(subject));
    }
    surface.show(scene);
    gallery.show(scene, epoch);
    tool.show(offers(info.kind.tools), chosen.tool);
    backdrop.show(offers(["Loss", "Pictures"]), chosen.backdrop);
    click.show(offers(["Decodes", "Starts the VAD"]), chosen.click);
    undo.ariaDisabled = String(!scene.history.past.length);
    walk.show(epoch);
    if (walking) probe = walk.here;
    probed.show(probe, subject);
    playground.root.ariaBusy = String(stale);
    if (!descent) return;
    const { path, guess } = descent;
    if (!stale && differs.path(path)) setText(outcome, verdict(playground, path, terrain.low));
    scale.hidden = chosen.backdrop !== "Loss";
    const background = scale.hidden ? (tiles ??= atlas(landscape, info)) : terrain.picture;
    closeUp.show(descent, position, posteriors, epoch);
    if (differs.gaps(posteriors)) gaps.show(posteriors, guess.colour);
    const stops = walking ? walk.stops : [];
    map.show({
      background,
      descent,
      exact: posteriors?.exact,
      closeUp: closeUp.frame,
      position,
      lowest: terrain.lowest,
      probe,
      walk: stops,
    });
    if (differs.guess(guess, epoch)) {
      guessed.root.style.setProperty("--vv-method", guess.colour);
      guessed.show(guess.mean, subject);
    }
    ball.show(path[position], subject);
    playBar.show(`step ${position}, ${atEnd ? "at rest" : playing ? "rolling" : "paused"}`);
    if (playing) schedule();
  }
}
