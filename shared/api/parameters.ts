// The kinds of parameter that routes take in their queries.
import * as z from "zod";

const DEFAULT_LIMIT = 100;
const MAX_FILTER_LENGTH = 2000;

export const whole = (min: number, max: number): z.ZodType<number, unknown> => {
  const error = `must be a whole number from ${min} to ${max}`;
  return z.preprocess(
    (text) => (typeof text === "string" && /^\d+$/.test(text) ? Number(text) : text),
    z.int({ error }).min(min, { error }).max(max, { error }),
  );
};
export const required = z.string({ error: "is required" });
export const string = z.string().optional();
export const text = z
  .string()
  .max(MAX_FILTER_LENGTH, { error: `must be at most ${MAX_FILTER_LENGTH} characters` })
  .optional();
export const toggle = z.stringbool({ truthy: ["true", "1"], falsy: ["false", "0"] }).optional();
export const cursor = string.describe("As an earlier answer of this route gave it");
export const paging = (maxLimit = 1000) => ({ cursor, limit: whole(1, maxLimit).default(DEFAULT_LIMIT) });
export const ruleName = text.describe("The name of the items' rule");

/** Chooses among several requests to one URL. */
export const request = {
  method: string.describe("The record's method; GET where it has none"),
  requestBody: string.describe("The record's requestBody"),
};

export const rulesText = string.describe(
  "A spec in YAML or JSON, whose rules make the items anew from the stored pages",
);
