import assert from "node:assert/strict";
import { test } from "node:test";
import { Meter } from "../../../shared/homes/aws/calls/meter.ts";
import { PRICES } from "../../../shared/homes/aws/calls/prices.ts";

test("runs that share an invocation pay for their own calls and split its time", async () => {
  let now = 5000;
  const meter = new Meter(2048, () => now);
  meter.charge("s3Put", 1000);
  const short = meter.bill("short", async () => {
    await null;
    meter.charge("s3Put");
    now += 1000;
  });
  await meter.bill("long", async () => {
    await short;
    meter.charge("writeUnit", 3);
    now += 1000;
  });
  now += 60_000;
  const near = (actual, expected) => assert.ok(Math.abs(actual - expected) < 1e-12, `${actual} is not ${expected}`);
  near(meter.take("short"), PRICES.s3Put + PRICES.lambdaGbSecond);
  near(meter.take("long"), 3 * PRICES.writeUnit + 3 * PRICES.lambdaGbSecond);
  assert.equal(meter.take("long"), 0);
});
