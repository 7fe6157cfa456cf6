// Builds pages in a browser.
import type { Feature } from "../../crawl/fetch/feature.ts";
import { isOk } from "../../crawl/fetch/record.ts";
import { compose } from "../../crawl/fetch/send.ts";
import { findWrongFile } from "../../crawl/fetch/wrong-file.ts";
import { tallied } from "../../crawl/warnings/check.ts";
import { counted } from "../../words.ts";
import { browser } from "./browse.ts";
import { limitInFlight } from "./in-flight.ts";
import { readOrRender, UNFILLED } from "./stage.ts";

const stayedEmpty = tallied(UNFILLED, (count, example) => ({
  code: "empty-after-render",
  message: `${counted(count, "rendered page")} still had almost no text, such as ${example}.`,
  remedy: "Their `warning` names what did not come. For content that comes late, set render.waitFor.",
}));

export const feature: Feature = {
  start: ({ home }) => home.checkBrowser?.(),
  pageCost: 15e-6,
  needsOwnSteps: true,

  stages(visitor) {
    const run = browser(visitor);
    return {
      sendLast: (next) => limitInFlight(next, visitor.spec.concurrency),
      // A challenge that comes with 202 is rendered too, since a browser may pass it.
      read: (next) => (page) => {
        const { entry, answer } = page;
        const isPage = entry.role === "page" || entry.role === "seed";
        if (!isPage || !isOk(answer) || findWrongFile(entry, answer)) return next(page);
        const layers = visitor.stages.map(({ browse }) => browse);
        return readOrRender(visitor, compose(layers, run), page);
      },
    };
  },

  checks: [stayedEmpty],
};
