import assert from "node:assert/strict";
import { test } from "node:test";
import { openCursor, pageOf } from "../../shared/api/paging.ts";

test("an element too large for Lambda is named, with a cursor that passes over it", async () => {
  const elements = ["1", "22222", "3"].map((row, index) => ({ row, cursor: String(index + 1) }));
  async function* after(place = "0") {
    yield* elements.slice(Number(place));
  }
  const paging = { list: "a", limit: 1, late: () => false, maxElementBytes: 4 };
  const seen = [];
  let next: string | undefined;
  do {
    const reply = await pageOf(after(openCursor("a", next)), paging);
    const body = await reply.json();
    seen.push(body.data ?? reply.status);
    next = body.next;
  } while (next);
  assert.deepEqual(seen, [[1], 422, [3]]);
});
