// Needs chromium.
import { test } from "node:test";
import { startCloud } from "../support/cloud/cloud.ts";
import { testJobs } from "./homes.ts";

test("the dashboard, through serve --stack", async (t) => {
  const cloud = await startCloud();
  t.after(() => cloud.stop());
  await testJobs(t, { stack: cloud.variables.ORBWEAVER_STACK });
});
