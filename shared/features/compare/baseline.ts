import type { Check } from "../../crawl/warnings/check.ts";
import { counted } from "../../words.ts";

export const lostBaseline: Check = ({ since }) => {
  let unmarked = 0;
  return {
    see({ page }) {
      if (since !== undefined && !page.change) unmarked++;
    },
    warnings() {
      const message = `The earlier crawl was deleted while this one ran, so ${counted(unmarked, "URL")} could not be compared.`;
      const remedy =
        "They have no `change`, and `--changed` exports them all. Use this crawl as the next one's `since`.";
      return unmarked ? [{ code: "baseline-deleted", message, remedy }] : [];
    },
  };
};
