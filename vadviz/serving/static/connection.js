/** Says when the dashboard has lost its kernel. Voila shows nothing, and the page would only stop. */

const BEAT = 5000; // ms between questions to the kernel
const PATIENCE = 10000; // ms without a word from it. A browser can take minutes to notice a dead network.
const FLICKER = 1000; // ms: a reload, or a drop that mends at once, needs no notice
const NOTICES = {
  lost: ["The connection is lost.", "Trying again. What you do meanwhile is kept."],
  ended: ["This session has ended.", "Reload to bring your scene back."],
};

const banner = Object.assign(document.createElement("div"), { className: "vv-connection", role: "alert" });
const [text, headline] = [document.createElement("p"), document.createElement("strong")];
const reload = Object.assign(document.createElement("button"), { textContent: "Reload" });
reload.addEventListener("click", () => location.reload());
banner.append(text, reload);

/** @typedef {"lost" | "ended" | null} State */
/** @type {State} */
let state = null;
let timer = 0;

/** @param {State} next */
function show(next) {
  if (next === state || state === "ended") return;
  state = next;
  clearTimeout(timer);
  if (next) timer = setTimeout(draw, FLICKER);
  else if (banner.isConnected) draw();
}

/** The page stays in use: it plays by itself, and asks again for what was lost. */
function draw() {
  if (!state) return banner.remove();
  headline.textContent = NOTICES[state][0];
  text.replaceChildren(headline, ` ${NOTICES[state][1]}`);
  document.body.prepend(banner);
}

/**
 * A websocket cannot tell a dead network from a kernel that is gone, and would try again for minutes.
 * @param {any} kernel
 */
async function askServer({ id, serverSettings }) {
  const reply = await fetch(`${serverSettings.baseUrl}api/kernels/${id}`).catch(() => null);
  if (reply?.status === 404 || reply?.status === 403) show("ended");
}

/** @param {any} kernel A KernelConnection of JupyterLab's. */
function watch(kernel) {
  let heard = 0;
  /** @type {(sender: unknown, message: {direction: string}) => void} */
  const hear = (_, { direction }) => {
    if (direction !== "recv") return;
    heard++;
    show(null);
  };
  const check = () => {
    if (kernel.status === "dead" || kernel.connectionStatus === "disconnected") show("ended");
    else if (kernel.connectionStatus !== "connected") show("lost");
  };
  kernel.anyMessage.connect(hear);
  kernel.statusChanged.connect(check);
  kernel.connectionStatusChanged.connect(check);
  kernel.disposed.connect(() => show("ended"));
  setInterval(() => {
    if (state === "lost") askServer(kernel);
    if (kernel.connectionStatus !== "connected") return check();
    const before = heard;
    kernel.requestKernelInfo().catch(() => {});
    setTimeout(() => heard === before && show("lost"), PATIENCE);
  }, BEAT);
}

/**
 * ipywidgets 8.1.9 polls for a widget for two seconds. One that arrives after the last look is "not found"
 * for good, unless the manager is still restoring. So it is made to look again.
 * @param {any} manager
 */
function keepLooking(manager) {
  Object.defineProperty(manager, "restoredStatus", { value: false });
  setInterval(() => manager.restored.emit(), 1000);
}

const starting = setInterval(() => {
  const app = /** @type {any} */ (window).jupyterapp;
  if (!app) return;
  clearInterval(starting);
  if (!app.widgetManager) return show("ended");
  keepLooking(app.widgetManager);
  watch(app.widgetManager.kernel);
}, 100);

export {};
