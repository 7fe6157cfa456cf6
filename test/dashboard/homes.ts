import assert from "node:assert/strict";
import { startServe } from "../api/support.ts";
import { scratchCli } from "../support/cli.ts";
import { serveSite, waitFor } from "../support/site.ts";
import { FAULTS } from "./faults.ts";
import { JOBS } from "./jobs.ts";
import { PICKING } from "./picking.ts";
import { PATIENCE_MS, startBrowser } from "./screen.ts";
import { SCREENS } from "./screens.ts";
import { SECRETS } from "./secrets.ts";

const open = await startBrowser();

/** Each job gets a fresh site and page, and the server and the command line of a data folder or of `{ stack }`. */
export async function testJobs(t, home) {
  const server = await startServe(t, home);
  const plain = scratchCli(t);
  const flags = home.stack ? ["--stack", home.stack] : ["--data", home];
  const cli = { start: (...args) => plain.start(...args, ...flags), ok: (...args) => plain.ok(...args, ...flags) };

  for (const [name, job] of Object.entries({ ...JOBS, ...SCREENS, ...PICKING, ...SECRETS, ...FAULTS })) {
    await t.test(name, async (t) => {
      const routes = {};
      const site = await serveSite(t, routes);
      const { origin } = site;
      const opened = [];
      const view = async (id) => {
        opened.push(await open(t, server.origin, id ? `/#crawl=${id}` : "/#new"));
        return Object.assign(opened.at(-1).page, { faults: opened.at(-1).faults });
      };
      const ended = (id) => waitFor(async () => (await server.get(`/crawls/${id}`)).state !== "running", PATIENCE_MS);
      const crawl = async (id, spec) => {
        assert.equal((await server.start({ id, seeds: [`${origin}/`], ...spec })).status, 202);
        await ended(id);
        return view(id);
      };
      await job({ t, routes, origin, site, home, server, cli, view, crawl, ended });
      assert.deepEqual(
        opened.flatMap(({ faults }) => faults),
        [],
      );
    });
  }
}
