import assert from "node:assert/strict";
import { test } from "node:test";
import { laneOf, nextLane } from "../../shared/crawl/rules/lanes.ts";

test("a URL reaches its lane in few hops, and no lane hears from more than eight", () => {
  for (const [lanes, mostHops] of [
    [1, 0],
    [5, 1],
    [8, 1],
    [34, 2],
    [64, 2],
    [65, 3],
    [256, 3],
  ]) {
    const senders = new Map();
    for (let trip = 0; trip < 3000; trip++) {
      const host = `host${trip}.test`;
      let [here, hops] = [`#${trip % lanes}`, 0];
      for (; here !== laneOf(host, lanes); hops++) {
        const next = nextLane(here, host, lanes, 8);
        senders.set(next, (senders.get(next) ?? new Set()).add(here));
        here = next;
        assert.ok(hops < mostHops, `${lanes} lanes`);
      }
      assert.equal(nextLane(here, host, lanes, 8), here);
    }
    assert.ok([...senders.values()].every(({ size }) => size <= 8));
  }
});
