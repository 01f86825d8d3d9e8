/** Opens the explorer, at the same link, once a place is free. */

const status = /** @type {HTMLElement} */ (document.querySelector("[role=status]"));

async function ask() {
  let news = "Waiting for a place.";
  try {
    const reply = await fetch("api/places", { cache: "no-store" });
    const { taken, places } = await reply.json();
    if (reply.status === 403 || taken < places) return location.reload();
  } catch {
    news = "The server is not answering. Still trying.";
  }
  if (status.textContent !== news) status.textContent = news;
  wait();
}

function wait() {
  setTimeout(ask, 2000 + 2000 * Math.random()); // so that those who wait do not all ask at once
}

wait();

export {};
