import assert from "node:assert/strict";
import { test } from "node:test";
import { Photos } from "../../vadviz/web/state/photos.js";

const photos = (...names) => names.map((name) => ({ name, image: name }));

test("a photo that came alone goes under the next face, whatever its name", () => {
  const [album, face] = [new Photos(), { name: "me.pts" }];
  assert.equal(album.lay(photos("IMG_1.jpg"), [], []).length, 1);
  album.lay([], [face], [face]);
  assert.equal(face.photo, "IMG_1.jpg");
});

test("a photo that was left over waits for its own name", () => {
  const [album, a, c, d] = [new Photos(), { name: "a.pts" }, { name: "c.pts" }, { name: "d.pts" }];
  assert.deepEqual(album.lay(photos("a.png", "c.png"), [a], [a]), photos("c.png"));
  for (const face of [d, c]) album.lay([], [face], [face]);
  assert.deepEqual([a.photo, c.photo, d.photo], ["a.png", "c.png", undefined]);
});
