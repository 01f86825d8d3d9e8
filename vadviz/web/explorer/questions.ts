/** The list of questions, and under the answers what this run says, with the next question. */

import type { Offer } from "../kit/controls.ts";
import type { Saved } from "../types/common.d.ts";
import type { Act, Session } from "./state/session.ts";
import { button, select } from "../kit/controls.ts";
import { box, editing, element, setText, watcher } from "../kit/dom.ts";
import { askedOf, questionsOf, usualOptions } from "./state/questions.ts";
import { story } from "./state/story.ts";

export class Questions {
  list;
  story;
  #sentence = element("p");
  #next;
  #select;
  #session;
  #differs = watcher();
  /** The one that was last on show. */
  #latest = 0;
  /** A gap that a question brought, and that the next need not keep. */
  #brought: Saved["mask"] | undefined;

  constructor(session: Session, act: Act) {
    this.#session = session;
    this.#select = select("Question", (at) => act(() => this.#ask(Number(at))));
    this.#next = editing(button("", () => act(() => this.#ask(this.#following))));
    this.#next.classList.add("vv-next");
    this.list = editing(this.#select.root);
    this.list.classList.add("vv-question");
    this.story = box("story", this.#sentence, this.#next);
  }

  get #questions() {
    return questionsOf(this.#session.state.info);
  }

  get #following() {
    return (this.#latest + 1) % this.#questions.length;
  }

  showScene() {
    const questions = this.#questions;
    const asked = askedOf(this.#session.state, questions);
    const offers = questions.map(({ text }, at): Offer => [`${at}`, text]);
    if (asked < 0) offers.push(["-1", "Your own setup"]);
    else this.#latest = asked;
    this.#select.show(offers, `${asked}`);
    setText(this.#next, `${questions[this.#following].text} →`);
  }

  showStep() {
    const { shown, player } = this.#session;
    if (shown && this.#differs(shown, player.atEnd)) setText(this.#sentence, story(shown, player.atEnd));
  }

  async #ask(at: number) {
    const [session, question] = [this.#session, this.#questions[at]];
    if (at < 0) return;
    const [{ info, scene }, { mask, options: now }] = [session.state, session.run.saved];
    const own = scene.subject.observed.includes(0) && `${mask}` !== `${this.#brought}`;
    const options = { ...usualOptions(info, question.scene.pair), ...(now && { seed: now.seed }) };
    const saved = { mask: own ? mask : info.mask, ...question.scene, baseline: info.baselines[0], options };
    await session.open({ saved });
    this.#brought = question.scene.mask ? session.run.saved.mask : undefined;
  }
}
