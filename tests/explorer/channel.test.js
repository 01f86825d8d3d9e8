import assert from "node:assert/strict";
import { test } from "node:test";
import { Channel, Refused } from "../../vadviz/explorer/static/channel.js";

function connect(context) {
  const sent = [];
  const model = {
    get: () => ({ acknowledged: 7 }),
    send: (message, _, buffers) => sent.push({ ...message, buffers }),
  };
  const channel = new Channel(model);
  context.after(() => channel.close());
  return { channel, sent };
}

test("a frame from before the last command is stale", (context) => {
  const { channel } = connect(context);
  channel.send("paint", "a", Uint8Array.of(1));
  assert.equal(channel.accept({ acknowledged: 7 }), false);
  assert.equal(channel.settled, false);
  assert.equal(channel.accept({ acknowledged: 8 }), true);
  assert.equal(channel.settled, true);
});

test("a backlog keeps the last state of each stroke, and every other command in order", (context) => {
  const { channel, sent } = connect(context);
  for (const [stroke, state] of [
    ["a", 1],
    ["a", 2],
    ["a", 3],
    ["b", 4],
  ])
    channel.send("paint", stroke, Uint8Array.of(state));
  channel.send("undo");
  channel.send("undo");
  assert.equal(sent.length, 1);
  while (!channel.settled) channel.accept({ acknowledged: sent.at(-1).number });
  const order = sent.map(({ type, buffers }) => (buffers.length ? new Uint8Array(buffers[0])[0] : type));
  assert.deepEqual(order, [1, 3, 4, "undo", "undo"]);
});

test("a question is settled by its own reply alone, and a refusal rejects it", async (context) => {
  const { channel } = connect(context);
  const [link, curves] = [channel.ask("link"), channel.ask("curves")];
  channel.hear({ number: 3, text: "for another view" }, []);
  channel.hear({ number: 8, text: "ours" }, []);
  channel.accept({ acknowledged: 8 });
  channel.hear({ number: 9, refused: true }, []);
  assert.equal((await link).text, "ours");
  await assert.rejects(curves, Refused);
});

test("a lost answer does not block later commands for ever", (context) => {
  context.mock.timers.enable({ apis: ["setTimeout"] });
  const { channel, sent } = connect(context);
  channel.send("play");
  channel.send("undo");
  context.mock.timers.tick(5000);
  assert.equal(sent.at(-1).type, "undo");
});
