// A warning's remedy as a change to the spec, which each interface words or applies in its own way.
import type { Spec } from "./types.ts";

/** Keys of a spec, as a user writes them. A list is added to the spec's own, and any other value replaces it. */
export interface Fix
  extends Partial<
    Pick<Spec, "maxPages" | "maxBodyBytes" | "timeout" | "robots" | "nofollow" | "include" | "exclude" | "assets">
  > {
  external?: "check";
  seeds?: string[];
  render?: "auto";
  /** The user still has to give its values. */
  login?: { url: string };
}

export function withFix<T extends object>(spec: T, fix: Fix): T {
  const own = spec as Record<string, unknown[] | undefined>;
  const changed = Object.entries(fix).map(([key, value]) => [
    key,
    Array.isArray(value) ? [...new Set([...(own[key] ?? []), ...value])] : value,
  ]);
  return { ...spec, ...Object.fromEntries(changed) };
}

/** As in `render: auto`. */
export const fixText = (fix: Fix): string =>
  Object.entries(fix)
    .map(([key, value]) => `${key}: ${typeof value === "object" ? JSON.stringify(value) : value}`)
    .join(", ");
