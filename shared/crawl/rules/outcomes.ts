// What a record says of whether the site has its page.
import type { PageRecord } from "../stored/model.ts";

type Page = Pick<PageRecord, "outcome" | "status">;

export const exists = ({ outcome }: Page): boolean => outcome === "ok" || outcome === "redirect";

export const isGone = ({ outcome, status }: Page): boolean =>
  outcome === "http-error" && (status === 404 || status === 410);

/** It was asked for, and the answer does not tell whether it is there. */
export const hasFailed = (page: Page): boolean => !exists(page) && !isGone(page) && page.outcome !== "skipped";
