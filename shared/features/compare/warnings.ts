import { type Check, tallied } from "../../crawl/warnings/check.ts";
import { counted } from "../../words.ts";

export const uncompared = tallied("uncompared", (count, example) => ({
  code: "uncompared",
  message: `The content of ${counted(count, "page")} could not be compared, such as ${example}.`,
  remedy: "Their bytes decided, and `--changed` keeps them. If they took too long, make `compare.ignore` simpler.",
}));

export const lostBaseline: Check = () => {
  let unmarked = 0;
  return {
    see({ page }) {
      if (!page.change) unmarked++;
    },
    warnings() {
      const message = `The earlier crawl was deleted while this one ran, so ${counted(unmarked, "URL")} could not be compared.`;
      const remedy =
        "They have no `change`, and `--changed` exports them all. Use this crawl as the next one's `since`.";
      return unmarked ? [{ code: "baseline-deleted", message, remedy }] : [];
    },
  };
};
