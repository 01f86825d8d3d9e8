/** What is inside a run: it is asked for only while somebody looks. */

/** @import { Moment, Overview } from "../inside" */
/** @import { Ask } from "../types" */
/** @import { Run } from "./run.js" */
import { Dropped } from "../kit/errand.js";

export class Innards {
  /** @type {Overview | undefined} */
  overview;
  /** @type {Moment[]} The lead's, as far as they have arrived. */
  moments = [];
  /** Once a request has failed, no more are made. */
  failed = false;

  /** @param {Run} run */
  constructor(run) {
    this.run = run;
  }

  get searches() {
    return this.run.panels[this.run.lead].stepped;
  }

  /** Whether there is more to be had now. A run's first step comes at every stroke, so that is not enough. */
  get behind() {
    const { have, lead, last, ending } = this.run;
    if (this.failed || !have.some(Boolean) || !(last || ending || !this.searches)) return false;
    return !this.overview || (this.searches && this.moments.length < have[lead]);
  }

  get whole() {
    const { tracks, lead } = this.run;
    return Boolean(this.overview && tracks[lead].ending) && !this.behind;
  }

  /** @type {(ask: Ask, wanted: () => boolean) => Promise<void>} */
  async fetch(ask, wanted) {
    const { run } = this;
    if (this.overview)
      this.moments = this.moments.concat(await more(ask, run, run.lead, this.moments.length));
    else this.overview = await ask("inside", { saved: run.saved }, { wanted });
  }
}

/** @type {(ask: Ask, run: Run, panel: number, first: number, pictures?: boolean) => Promise<Moment[]>} */
async function more(ask, { saved }, panel, first, pictures = true) {
  const { moments } = await ask("moments", { saved, panel, first, pictures });
  if (!moments.length) throw new Error("The host no longer has this run. Change the gap, and try again.");
  return moments;
}

/**
 * Those of a finished run's search, without their pictures. With no kernel to ask there are none.
 * @type {(ask: Ask, run: Run, panel: number) => Promise<Moment[]>}
 */
export async function allMoments(ask, run, panel) {
  const all = [];
  try {
    while (all.length < run.have[panel]) all.push(...(await more(ask, run, panel, all.length, false)));
  } catch (error) {
    if (error instanceof Dropped) return [];
    throw error;
  }
  return all;
}
