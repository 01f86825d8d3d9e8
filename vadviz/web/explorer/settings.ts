/** The explorer's controls, in the boxes that the grid lays out. */

import type { Offer } from "../kit/controls.ts";
import type { DatasetInfo, Hello, Pair, View } from "../types/common.d.ts";
import type { Act, Session } from "./state/session.ts";
import { button, choice, offers, select, slider } from "../kit/controls.ts";
import { box, editing, element, watcher } from "../kit/dom.ts";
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

function pairOffer({ name, methods: [first] }: Pair, { methods }: DatasetInfo): Offer {
  const [[label, title], lead] = [PAIRS[name], methods.find((method) => method.name === first)];
  return [name, lead?.rate && name.endsWith("complete") ? missing(lead) : label, title];
}

export class Settings {
  sets;
  browse;
  tools;
  compare;
  speed;
  lists;
  show;
  brush = { tool: "Brush", size: 4 };

  constructor(session: Session, act: Act, { datasets, can }: NonNullable<Hello["parts"]["explorer"]>) {
    const { brush } = this;
    const browse = (arrange: () => Promise<void>) =>
      act(async ({ scene }) => arrange().then(() => scene.select(scene.gallery.visible[0])));

    const sets = choice("Data set", (name) => act(() => session.switchTo(name)));
    const classes = select("Class", (label) =>
      browse(() => session.state.scene.gallery.filter(label ? Number(label) : null)),
    );
    const shuffle = button("Shuffle", () => browse(() => session.state.scene.gallery.shuffle()));
    const tool = choice("Tool", (name) => act(() => (brush.tool = name)));
    const size = slider("Size", { min: 1, max: 12, step: 1 }, (value) => act(() => (brush.size = value)));
    const masks = new Masks(session, act);
    const face = new FaceButtons(session, act);
    const options = optimiser(act);
    const damage = damageControls(act);
    const view = choice("View", (name) => act(() => (session.view = name as View)));
    const views = Object.entries(VIEWS).filter(([name]) => name !== "uncertainty" || can.includes(name));
    const pair = choice("Pair", (pair) => act(({ panels }) => panels.restore({ pair })));
    const choosers = new Choosers(act);
    const speed = select("Speed", (name) => act(() => (session.player.speed = name)));

    const pairs = box("field", element("span", { "aria-hidden": "true" }, "Pair"), pair.root);
    this.sets = editing(box("sets", sets.root));
    this.browse = editing(box("browse", classes.root, shuffle));
    this.tools = editing(
      box(
        "tools",
        tool.root,
        size.root,
        masks.edits,
        face.root,
        masks.random,
        box("folded", damage.root, options.root),
      ),
    );
    this.compare = box("compare", view.root, editing(pairs), choosers.root);
    this.speed = box("speed", speed.root);
    this.lists = choosers.lists;
    size.root.classList.add("vv-size");

    const differs = watcher();
    this.show = () => {
      const { info, scene, panels } = session.state;
      const tools = [...info.kind.tools, info.kind.edit];
      // A pen that stayed in hand would spoil the next item, where the user means to paint a gap.
      const chosen = differs(scene, scene.choices) && !scene.edit.drawn;
      if (!tools.includes(brush.tool) || (brush.tool === "Pen" && chosen)) brush.tool = tools[0];
      const { about: gallery, label, showsUploads } = scene.gallery;
      const present = gallery.classes.map((name, place) => [`${place}`, name] as Offer);
      sets.show(datasets, info.dataset);
      sets.root.hidden = !can.includes("datasets");
      classes.show(
        [["", "All"], ...present.filter((_, place) => gallery.labels.includes(place))],
        `${label ?? ""}`,
        showsUploads,
      );
      tool.show(offers(tools), brush.tool);
      size.show(brush.size);
      masks.show();
      face.show(scene);
      options.show(panels);
      damage.show(session.state);
      view.show(views, session.view);
      pair.show(
        info.pairs.map((each) => pairOffer(each, info)),
        panels.pair?.name ?? "",
      );
      choosers.show(session.state);
      speed.show(offers(Object.keys(SPEEDS)), session.player.speed);
    };
  }
}
