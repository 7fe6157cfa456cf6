import { counted } from "../../words.ts";
import { SLOWED } from "../rules/pace.ts";
import type { Check } from "./check.ts";

/** A stray refusal costs less than this, and is not worth a word. */
const NOTABLE_MS = 2000;
const HOSTS_SHOWN = 5;

export const slowHosts: Check = () => ({
  warnings({ tallies }) {
    const slowed = Object.entries(tallies).filter(([name, ms]) => name.startsWith(SLOWED) && ms >= NOTABLE_MS);
    if (!slowed.length) return [];
    const hosts = slowed
      .sort((a, b) => b[1] - a[1])
      .slice(0, HOSTS_SHOWN)
      .map(([name, ms]) => `${name.slice(SLOWED.length)} (about ${Math.round(ms / 1000)} s)`);
    const more = slowed.length > HOSTS_SHOWN ? `, and ${counted(slowed.length - HOSTS_SHOWN, "more host")}` : "";
    return [
      {
        code: "slowed",
        message: `The crawl slowed down for hosts that limit their rate: ${hosts.join(", ")}${more}.`,
        remedy: "With a `delay` that they allow, no request is refused. An API key may raise their limit.",
      },
    ];
  },
});
