/** The controls for the options of one panel's method. */

import type { Offer } from "../kit/controls.ts";
import type { Panels } from "../scene/panels.ts";
import type { Options, Panel } from "../types/common.d.ts";
import type { Act } from "./state/session.ts";
import { select, slider } from "../kit/controls.ts";
import { element } from "../kit/dom.ts";

const STARTS: Record<string, string> = {
  zero: "Near zero",
  prior: "A draw from the prior",
  encoder: "The encoder's answer",
};
const PRIORS: Record<string, string> = { standard: "N(0, I)", learned: "Learned" };
const MAX_SEARCHES = 16; // more have no room for their pictures
const tenths = { min: 0, step: 0.1, spell: (value: number) => value.toFixed(1) };
const SLIDERS = [
  ["learning_rate", "Learning rate", { min: -3, max: 1, step: 0.1, log: true }],
  ["kl_weight", "KL weight", { ...tenths, max: 10 }],
  ["max_steps", "Step limit", { min: 1, max: 1000, step: 1 }],
  ["sampling_noise", "Sampling noise", { ...tenths, max: 3 }],
] as const;

/** A user's function may take a learning rate, and a generator has a step limit. */
const takes = ({ stepped, user_defined, options }: Panel, name: keyof Options) =>
  stepped || (user_defined && ["learning_rate", "max_steps"].includes(name) && options[name] !== null);

export function optimiser(act: Act) {
  let target = 0;
  const tune = (options: Partial<Options>) => act(({ panels }) => panels.tune(options, target));
  const which = select("Panel", (panel) => act(() => (target = Number(panel))));
  const start = select("Start", (start) => tune({ start }));
  const prior = select("Prior", (prior) => tune({ prior }));
  const searches = slider("Searches", { min: 1, max: MAX_SEARCHES, step: 1 }, (searches) =>
    tune({ searches }),
  );
  const sliders = SLIDERS.map(([name, label, scale]) =>
    slider(label, scale, (value) => tune({ [name]: value })),
  );
  const root = element(
    "div",
    { class: "vv-optimiser", role: "group", "aria-label": "Optimiser" },
    which.root,
    ...sliders.map(({ root }) => root),
    prior.root,
    searches.root,
    start.root,
  );

  function show({ entries: panels }: Panels) {
    const tunable: Offer[] = panels.flatMap((panel, place) =>
      SLIDERS.some(([name]) => takes(panel, name)) ? [[`${place}`, `${place + 1}: ${panel.label}`]] : [],
    );
    root.hidden = !tunable.length;
    if (root.hidden) return;
    if (!tunable.some(([place]) => place === `${target}`)) target = Number(tunable[0][0]);
    const panel = panels[target];
    which.show(tunable, `${target}`);
    which.root.hidden = tunable.length < 2;
    SLIDERS.forEach(([name], place) => {
      sliders[place].root.hidden = !takes(panel, name);
      if (takes(panel, name)) sliders[place].show(panel.options[name]);
    });
    const starts = panel.options.prior === "learned" ? { ...STARTS, zero: "Best-fitting draws" } : STARTS;
    start.show(
      panel.starts.map((name) => [name, starts[name]]),
      panel.options.start,
    );
    start.root.hidden = !panel.stepped;
    prior.show(
      panel.priors.map((name) => [name, PRIORS[name]]),
      panel.options.prior,
    );
    searches.show(panel.options.searches);
    prior.root.hidden = searches.root.hidden = !panel.priors.length;
  }
  return { root, show };
}
