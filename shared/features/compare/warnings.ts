import { counting, tallied } from "../../crawl/warnings/check.ts";
import { counted } from "../../words.ts";

export const uncompared = tallied("uncompared", (count, example) => ({
  code: "uncompared",
  message: `The content of ${counted(count, "page")} could not be compared, such as ${example}.`,
  remedy: "Their bytes decided, and `--changed` keeps them. If they took too long, make `compare.ignore` simpler.",
}));

export const lostBaseline = counting(
  ({ page }) => !page.change,
  (count) => ({
    code: "baseline-deleted",
    message: `The earlier crawl was deleted while this one ran, so ${counted(count, "URL")} could not be compared.`,
    remedy: "They have no `change`, and `--changed` exports them all. Use this crawl as the next one's `since`.",
  }),
);
