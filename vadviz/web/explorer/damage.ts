/** The controls of any damage beside the gap, each with its amount. */

import type { Damage, Kind } from "../types/common.d.ts";
import type { Act, DatasetState } from "./state/session.ts";
import { UNDAMAGED, effective } from "../kinds/damage.ts";
import { button, slider } from "../kit/controls.ts";
import { box } from "../kit/dom.ts";
import { amountsOf } from "./state/amounts.ts";

export function damageControls(act: Act) {
  const change = (part: Partial<Damage>) =>
    act((state) => (state.damage = effective({ ...UNDAMAGED, ...state.damage, ...part })));
  const [images, faces] = [false, true].map((files) =>
    amountsOf({ files } as Kind).map(([amount, scale]) => ({
      amount,
      ...slider(scale.name, scale, (value) => change({ [amount]: value })),
    })),
  );
  const sliders = box("amounts");
  const clear = button("No damage", () => act((state) => (state.damage = null)));
  const root = box("amounts", sliders, clear);

  function show({ damage, info: { kind } }: DatasetState) {
    const own = kind.files ? faces : images;
    if (!own[0].root.parentNode) sliders.replaceChildren(...own.map(({ root }) => root));
    for (const { amount, show } of own) show((damage ?? UNDAMAGED)[amount]);
    clear.ariaDisabled = String(!damage);
  }
  return { root, show };
}
