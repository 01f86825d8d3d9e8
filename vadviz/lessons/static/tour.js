/** The tour: a line that invites, and then one step at a time. */

/** @import { Model } from "../../explorer/static/types" */
/** @import { Page } from "./types" */
import { element, setText } from "../../explorer/static/dom.js";
import { button } from "./controls.js";

const MARK = "data-vv-control";
const LOOK_AGAIN = 400; // ms; the explorer builds some of its controls anew when its scene changes
const GIVE_UP = 8; // looks, after which a control that was never there is a mistake in the file

/** @param {string} name */
const loosely = (name) => name.normalize("NFKC").trim().toLowerCase().replace(/\.$/, "");

/**
 * The explorer's control that goes by a name. One that is on show comes first.
 * @param {HTMLElement} tour
 * @param {string} name
 */
function find(tour, name) {
  const explorer = tour.closest(":has(.vv-explorer)")?.querySelector(".vv-explorer");
  /** @type {HTMLElement[]} */
  const controls = [...(explorer?.querySelectorAll("button, label, [aria-label]") ?? [])].filter(
    (node) => node instanceof HTMLElement,
  );
  const named = controls.filter(
    (node) => loosely(node.ariaLabel ?? node.textContent ?? "") === loosely(name),
  );
  const found = named.find((node) => node.offsetWidth) ?? named.at(0);
  return found instanceof HTMLLabelElement ? found.parentElement : found;
}

/** @param {{model: Model, el: HTMLElement}} context */
function render({ model, el }) {
  /** @type {Page} */
  let page = model.get("page");
  /** @type {HTMLElement | null | undefined} */
  let wanted;
  let search = { control: "", looks: 0, found: false };
  let wasOpen = page.at !== null;

  /** @param {number | null} at */
  const go = (at) => model.send({ step: at === null || at >= page.steps.length ? null : at + 1 });
  const here = () => page.at ?? 0;
  const start = button("Start the tour", () => go(0));
  const invitation = element("span");
  const closed = element("div", { class: "vv-invitation" }, start, invitation);

  const dots = page.steps.map((_, at) => button(String(at + 1), () => go(at)));
  const title = element("strong", { role: "heading", "aria-level": "2", tabindex: "-1" });
  const [say, ask, answer, absent] = ["vv-say", "vv-ask", "vv-answer", "vv-absent"].map((name) =>
    element("p", { class: name }),
  );
  const show = button("Take me there", () => {
    const inner = wanted?.querySelector("select, input, button, [tabindex]");
    (inner instanceof HTMLElement ? inner : wanted)?.focus();
  });
  const back = button("Back", () => here() > 0 && go(here() - 1));
  const next = button("Next", () => go(here() + 1));
  const open = element(
    "div",
    { class: "vv-lesson" },
    element("div", { class: "vv-dots", role: "group", "aria-label": "Lessons" }, ...dots),
    title,
    say,
    element(
      "div",
      { class: "vv-task" },
      element("div", { "aria-live": "polite" }, ask, answer, absent),
      show,
    ),
    element(
      "div",
      { class: "vv-moves" },
      back,
      button("Reset", () => go(here())),
      next,
      button("Leave the tour", () => go(null)),
    ),
  );
  title.ariaLive = say.ariaLive = "polite";
  start.classList.add("vv-primary");
  el.classList.add("vv-tour");
  el.append(
    element("section", { "aria-label": "Guided tour", "data-lm-suppress-shortcuts": "true" }, closed, open),
  );

  function point() {
    el.closest(".vv-classroom")?.toggleAttribute("data-vv-touring", page.at !== null);
    const found = page.control ? find(el, page.control) : null;
    if (search.control !== page.control) search = { control: page.control, looks: 0, found: false };
    search.found ||= Boolean(found) || !page.control;
    setText(
      absent,
      !search.found && ++search.looks > GIVE_UP ? `No control here is called “${page.control}”.` : "",
    );
    const pending = !page.answer && !page.problem;
    if (found !== wanted) wanted?.removeAttribute(MARK);
    (wanted = found)?.setAttribute(MARK, pending ? "wanted" : "used");
    const reachable = pending && Boolean(wanted?.offsetWidth);
    if (!reachable && show.matches(":focus")) next.focus();
    show.hidden = !reachable;
  }

  function draw() {
    page = model.get("page");
    const { steps, at } = page;
    const focused = el.matches(":focus-within");
    const done = steps.filter((step) => step.done).length;
    [closed.hidden, open.hidden] = [at !== null, at === null];
    el.classList.toggle("vv-open", at !== null);
    setText(
      invitation,
      page.problem ||
        `${page.title} · ${done ? `${done} of ${steps.length} done` : `${steps.length} short lessons`}`,
    );
    dots.forEach((dot, index) => {
      dot.ariaLabel = dot.title = `${index + 1}. ${steps[index].title}${steps[index].done ? " (done)" : ""}`;
      dot.ariaCurrent = index === at ? "step" : null;
      dot.classList.toggle("vv-done", steps[index].done);
    });
    setText(title, steps[here()].title);
    setText(say, page.say);
    setText(ask, page.answer ? "" : page.problem || page.ask);
    setText(answer, page.answer);
    open.dataset.state = page.answer ? "done" : page.problem ? "problem" : "asking";
    back.ariaDisabled = String(at === 0);
    setText(next, here() === steps.length - 1 ? "Finish" : "Next");
    next.classList.toggle("vv-primary", Boolean(page.answer));
    // The button that was pressed has just gone.
    if (focused && wasOpen !== (at !== null)) (at === null ? start : title).focus();
    wasOpen = at !== null;
    point();
  }

  model.on("change:page", draw);
  const timer = setInterval(point, LOOK_AGAIN);
  draw();

  return () => {
    model.off("change:page", draw);
    clearInterval(timer);
    wanted?.removeAttribute(MARK);
  };
}

export default { render };
