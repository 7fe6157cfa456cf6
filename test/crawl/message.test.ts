import assert from "node:assert/strict";
import { test } from "node:test";
import { decodeMessage, encodeMessage } from "../../shared/crawl/stored/message.ts";

const address = { v: 4, run: "r", host: "a.test", batch: "b" };

test("each kind of message keeps the body that released stacks send", () => {
  const rollCall = { parent: ["c"] };
  for (const [message, marks] of [
    [{ kind: "new" }, {}],
    [{ kind: "rest" }, { first: true }],
    [{ kind: "half" }, { alone: true }],
    [{ kind: "in-flight" }, { alone: true, first: true, inFlight: true }],
    [{ kind: "roll-call", rollCall }, { rollCall }],
  ]) {
    const body = encodeMessage({ ...address, ...message });
    assert.deepEqual(JSON.parse(body), { ...address, ...marks });
    assert.deepEqual(decodeMessage(body), { ...address, ...message });
  }
});
