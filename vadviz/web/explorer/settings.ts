/** The explorer's controls. A few are on show, and the rest are folded where they are needed. */

import type { Offer } from "../kit/controls.ts";
import type { DatasetInfo, Hello, Pair, View } from "../types/common.d.ts";
import type { Act, Session } from "./state/session.ts";
import { button, choice, offers, select, slider } from "../kit/controls.ts";
import { box, editing, element, watcher } from "../kit/dom.ts";
import { Fold } from "../kit/fold.ts";
import { missing } from "../scene/panels.ts";
import { SPEEDS } from "../ui/player.ts";
import { Choosers } from "./choosers.ts";
import { damageControls } from "./damage.ts";
import { FaceButtons } from "./face.ts";
import { Masks } from "./masks.ts";
import { optimiser } from "./optimiser.ts";

const VIEWS = { filled: "Filled", decoded: "Decoder output", error: "Error", uncertainty: "Uncertainty" };
const PAIRS: Record<string, [label: string, title: string]> = {
  complete: ["Complete data", "The paper's VAD and VAE, trained on complete data"],
  masked: ["Masked VAE", "The VAD beside an encoder for its own decoder, trained on masks"],
  incomplete: ["Incomplete data", "The paper's VAD and VAE, trained on data with values missing"],
  plus: ["VAD+", "VAD+ owes its lead to a network trained on masks, which here also stands alone"],
  wrapped: ["Your model", "The VAD's optimisation, on your own decoder"],
  amortisation: ["Amortisation gap", "Optimise on the VAE's own decoder, from its encoder's answer"],
  best: ["Best VAD", "Eight searches under a learned prior, beside the paper's one"],
};
const USUAL_TOOLS = 2; // the first of a kind's: the brush and the eraser

function pairOffer({ name, methods: [first] }: Pair, { methods }: DatasetInfo): Offer {
  const [[label, title], lead] = [PAIRS[name], methods.find((method) => method.name === first)];
  return [name, lead?.rate && name.endsWith("complete") ? missing(lead) : label, title];
}

/** The data set, and the menu of what can be done with its items. */
export function itemControls(
  session: Session,
  act: Act,
  { datasets, can }: NonNullable<Hello["parts"]["explorer"]>,
) {
  const browse = (arrange: () => Promise<void>) =>
    act(async ({ scene }) => arrange().then(() => scene.select(scene.gallery.visible[0])));
  const sets = select("Data set", (name) => act(() => session.switchTo(name)));
  const classes = select("Class", (label) =>
    browse(() => session.state.scene.gallery.filter(label ? Number(label) : null)),
  );
  const shuffle = button("Shuffle", () => browse(() => session.state.scene.gallery.shuffle()));
  const menu = new Fold("Items", box("row", classes.root, shuffle));
  sets.root.classList.add("vv-sets");

  function show() {
    const { info, scene } = session.state;
    const { about, label, showsUploads } = scene.gallery;
    const present = about.classes.flatMap((name, place): Offer[] =>
      about.labels.includes(place) ? [[`${place}`, name]] : [],
    );
    sets.show(datasets, info.dataset);
    sets.root.hidden = !can.includes("datasets") || datasets.length < 2;
    classes.show([["", "All"], ...present], `${label ?? ""}`, showsUploads);
  }
  return { sets: editing(sets.root), menu, show };
}

/** The menu of how the run is shown. */
export function viewControls(session: Session, act: Act, can: string[]) {
  const views = Object.entries(VIEWS).filter(([name]) => name !== "uncertainty" || can.includes(name));
  const view = choice("View", (name) => act(() => ([session.view, menu.open] = [name as View, false])));
  const speed = select("Speed", (name) => act(() => (session.player.speed = name)));
  const closeUp = button("Close-up of the gap", () => act(() => (session.closeUp = !session.closeUp)));
  const present = button("Presenter mode", () => {
    act(() => ([session.presenter, menu.open] = [!session.presenter, false]));
    present.closest(".vv-app")?.scrollIntoView(); // the user may have scrolled to the end of this menu
  });
  const again = button("Restart from another seed", () => act(({ panels }) => panels.reseed()));
  const menu: Fold = new Fold("View", view.root, closeUp, speed.root, editing(again), present);

  function show() {
    view.show(views, session.view);
    speed.show(offers(Object.keys(SPEEDS)), session.player.speed);
    Object.assign(closeUp, { hidden: !session.state.info.kind.files, ariaPressed: String(session.closeUp) });
    present.ariaPressed = String(session.presenter);
  }
  return { menu, show };
}

/** Under the painting surface: its tools, and a drawer each for the gap, the damage and the methods. */
export function toolControls(session: Session, act: Act) {
  const brush = { tool: "Brush", size: 4 };
  const [usual, further] = ["Tool", "More tools"].map((name) =>
    choice(name, (tool) => act(() => (brush.tool = tool))),
  );
  const size = slider("Size", { min: 1, max: 12, step: 1 }, (value) => act(() => (brush.size = value)));
  const [masks, face, damage] = [new Masks(session, act), new FaceButtons(session, act), damageControls(act)];
  const pair = choice("Pair", (pair) => act(({ panels }) => panels.restore({ pair })));
  const [choosers, options] = [new Choosers(act), optimiser(act)];
  const pairs = box("field", element("span", { "aria-hidden": "true" }, "Pair"), pair.root);
  const drawers = [
    new Fold("Gap", further.root, size.root, masks.edits, masks.random, face.root),
    new Fold("Damage", damage.root),
    new Fold("Methods", pairs, choosers.root, options.root),
  ];
  for (const drawer of drawers) drawer.rivals = drawers.filter((other) => other !== drawer);
  const root = box(
    "tools",
    box("row", usual.root, masks.again, masks.undo),
    box("row vv-drawers", ...drawers.map(({ button }) => button)),
    ...drawers.map(({ panel }) => panel),
    masks.note,
  );
  const differs = { item: watcher(), damage: watcher() };

  function show() {
    const { info, scene, panels, damage: damaged } = session.state;
    const tools = [...info.kind.tools, info.kind.edit];
    // A pen that stayed in hand would spoil the next item, where the user means to paint a gap.
    const chosen = differs.item(scene, scene.choices) && !scene.edit.drawn;
    if (!tools.includes(brush.tool) || (brush.tool === "Pen" && chosen)) brush.tool = tools[0];
    usual.show(offers(tools.slice(0, USUAL_TOOLS)), brush.tool);
    further.show(offers(tools.slice(USUAL_TOOLS)), brush.tool);
    size.show(brush.size);
    masks.show();
    face.show(scene);
    damage.show(session.state);
    if (differs.damage(Boolean(damaged)) && damaged) drawers[1].open = true;
    pair.show(
      info.pairs.map((each) => pairOffer(each, info)),
      panels.pair?.name ?? "",
    );
    choosers.show(session.state);
    options.show(panels);
  }
  return { root: editing(root), brush, lists: choosers.lists, show };
}
