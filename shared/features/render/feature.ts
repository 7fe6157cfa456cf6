// Builds pages in a browser.
import type { Feature } from "../../crawl/fetch/feature.ts";
import { isOk } from "../../crawl/fetch/record.ts";
import { compose } from "../../crawl/fetch/send.ts";
import { findWrongFile } from "../../crawl/fetch/wrong-file.ts";
import { blobKeys } from "../../crawl/stored/keys.ts";
import { browser } from "./browse.ts";
import { DeepLinks } from "./deep-links.ts";
import { limitInFlight } from "./in-flight.ts";
import { MissedData } from "./missed.ts";
import { type Rendering, readOrRender, renderNotFound } from "./stage.ts";
import { browserFailure, checks } from "./warnings.ts";

export const feature: Feature = {
  start: ({ home }) => home.checkBrowser?.(),
  pageCost: 15e-6,
  needsOwnSteps: true,

  stages(visitor) {
    const { id, spec, ports } = visitor;
    const run = browser(visitor);
    const [missed, deepLinks] = [new MissedData(spec.retries), new DeepLinks()];
    /** With why no browser would start in it. */
    let current: { pass?: number; unstarted?: string } = {};

    const rendering = (): Rendering => ({
      visitor,
      missed,
      deepLinks,
      async browse(page) {
        const browsed = await compose(
          visitor.stages.map(({ browse }) => browse),
          run,
        )(page);
        const { result } = browsed;
        if ("failed" in result && result.unstarted && current.pass !== undefined) {
          current.unstarted = result.failed;
          await ports.blobs.put(blobKeys.browserFailure(id, current.pass), Buffer.from(result.failed), "text/plain");
        }
        return browsed;
      },
    });

    return {
      async beforeStep(pass) {
        if (current.pass !== pass) current = { pass };
        return current.unstarted;
      },
      sendLast: (next) => limitInFlight(next, spec.concurrency),
      // A challenge that comes with 202 is rendered too, since a browser may pass it.
      read: (next) => async (page) => {
        const { entry, answer } = page;
        if (entry.role !== "page" && entry.role !== "seed") return next(page);
        // A request's 404 may be how its loop ends.
        if (answer.status === 404 && !entry.request) return (await renderNotFound(rendering(), page)) ?? next(page);
        return isOk(answer) && !findWrongFile(entry, answer) ? readOrRender(rendering(), page) : next(page);
      },
    };
  },

  failure: browserFailure,
  checks,
};
