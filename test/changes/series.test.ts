import assert from "node:assert/strict";
import { test } from "node:test";
import { CARDS, FAILS, series, shelf } from "./support.ts";

test("what changes behind a page that fails is told once, also when the older crawls are deleted", async (t) => {
  const list = shelf({ Wall: 5 }, "/desk", "/deck", "/same");
  const pages = {
    "/": shelf({ Storm: 1 }, "/list"),
    "/list": list,
    "/desk": shelf({ Desk: 5 }),
    "/deck": shelf({ Deck: 5 }),
    "/same": shelf({ Same: 5 }),
  };
  const { night } = await series(t, pages, { extract: [CARDS], keepLast: 2 });
  for (const _ of [1, 2]) {
    const { pages, items, unknown } = await night({ "/list": FAILS });
    assert.deepEqual([pages, items, unknown], [[], [], ["Deck", "Desk", "Same", "Wall"]]);
  }
  const back = await night({
    "/list": shelf({ Wall: 5 }, "/desk", "/same", "/mast"),
    "/desk": shelf({ Desk: 6 }),
    "/mast": shelf({ Mast: 7 }),
  });
  assert.deepEqual(back.pages, ["changed /desk", "changed /list", "gone /deck", "new /mast"]);
  assert.deepEqual(back.items, ["changed Desk 5 6", "gone Deck 5", "new Mast 7"]);
  assert.deepEqual(back.status.changes.items, { new: 1, changed: 1, gone: 1, unknown: 0 });
  const { pages: later, rows } = await night();
  assert.deepEqual([later, rows], [[], []]);
});
