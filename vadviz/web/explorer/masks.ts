/** The controls that change the mask as a whole: undo, clear, the named parts and the random masks. */

import type { Recipe } from "../scene/scene.ts";
import type { Values } from "../types/common.d.ts";
import type { Act, Session } from "./state/session.ts";
import { button, labelled, select, slider } from "../kit/controls.ts";
import { box, element, percent, setText, soft, watcher } from "../kit/dom.ts";

const SEEDS = 1_000_000;
/** What the masks that depend on the values hide. */
const BY_VALUE: Record<string, string> = {
  brightest: "brightest pixels",
  darkest: "darkest pixels",
  crowded: "most crowded points",
  outermost: "outermost points",
};

export const titled = (name: string) =>
  name === "random" ? "Scattered" : name[0].toUpperCase() + name.slice(1);

/**
 * A mask that depends on the values belongs to its item, so it is drawn again for the next one chosen.
 * What the mask on show teaches, or that it is no longer of its kind.
 */
function followItem(session: Session): () => string {
  const drawn: WeakMap<Recipe, { mask: Values; item: Values }> = new WeakMap();
  const differs = watcher();
  session.listeners.push(() => {
    const { entry, edit, original } = session.state.scene;
    const [{ mask, recipe }, chosen] = [edit, differs(entry)];
    if (!(recipe.kind in BY_VALUE)) return;
    const origin = drawn.get(recipe);
    if (!origin) drawn.set(recipe, { mask, item: original });
    else if (chosen && origin.mask === mask && origin.item !== original) session.randomize({});
  });
  return () => {
    const { edit, original } = session.state.scene;
    const [hides, origin] = [BY_VALUE[(session.drawing ?? edit).recipe.kind], drawn.get(edit.recipe)];
    if (!hides) return "";
    return session.drawing || (origin?.mask === edit.mask && origin.item === original)
      ? `Not MCAR: the ${hides} go missing. The VAD assumes that a gap says nothing about the values in it.`
      : `The gap is no longer this item’s ${hides}. Randomize draws it again.`;
  };
}

export class Masks {
  undo;
  again;
  note = soft();
  edits;
  random;
  show;

  constructor(session: Session, act: Act) {
    const draw = (change: Partial<Recipe>, gesture?: object): unknown =>
      act(() => session.randomize(change, gesture));
    const recipe = () => (session.drawing ?? session.state.scene.edit).recipe;
    const undo = (this.undo = button("Undo", () => act(({ scene }) => scene.history.undo())));
    const redo = button("Redo", () => act(({ scene }) => scene.history.redo()));
    const clear = button("Clear", () => act(({ scene }) => scene.clear()));
    const invert = button("Invert", () => act(({ scene }) => scene.invert()));
    const kind = select("Mask", (kind) => draw({ kind }));
    const rate = slider("Rate", { min: 0.05, max: 0.95, step: 0.05, spell: percent }, (rate, drag) =>
      draw({ rate }, drag),
    );
    const seed = element("input", { type: "number", min: "0", max: `${SEEDS - 1}` });
    seed.addEventListener("change", () =>
      draw({ seed: Math.abs(Math.round(seed.valueAsNumber) || 0) % SEEDS }),
    );
    this.again = button(
      "Randomize",
      () => draw({ seed: (recipe().seed + 1) % SEEDS }),
      "Draw a mask from the next seed",
    );
    const parts = box("parts");
    const part = (name: string) => button(titled(name), () => act(() => session.mask(session.maskOf(name))));
    const [lesson, { note }] = [followItem(session), this];
    this.edits = box("row", clear, invert, redo);
    this.random = box("random", parts, box("row", kind.root, labelled("Seed", seed)), rate.root);

    const differs = { info: watcher(), recipe: watcher() };
    this.show = () => {
      const { info, scene } = session.state;
      // A disabled button would drop the keyboard's focus.
      undo.ariaDisabled = String(!scene.history.past.length);
      undo.hidden = !scene.history.past.length && !scene.history.future.length;
      redo.ariaDisabled = String(!scene.history.future.length);
      if (differs.info(info)) parts.replaceChildren(...info.parts.map(part));
      setText(note, lesson());
      note.hidden = !note.textContent;
      if (!differs.recipe(recipe())) return; // or a seed would be lost while it is typed
      kind.show(
        info.masks.map((name) => [name, titled(name)]),
        recipe().kind,
      );
      rate.show(recipe().rate);
      seed.valueAsNumber = recipe().seed;
    };
  }
}
