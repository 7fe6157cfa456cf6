// A damaged pack costs a list only the rows in it, but that answer must not pass for a whole one.
import { openResults, type Results } from "../crawl/read/results.ts";
import type { Crawl } from "../crawl/stored/model.ts";
import type { Ports } from "../crawl/stored/ports.ts";
import type { DamageError } from "../crawl/stored/stash.ts";
import { problem } from "./problem.ts";

export interface Reader {
  open(crawl: Crawl): Promise<Results>;
  /** What the results that it opened have met so far. */
  damage: DamageError[];
}

export function tolerantReader(ports: Ports): Reader {
  const damage: DamageError[] = [];
  return { damage, open: (crawl) => openResults(ports, crawl, (error) => damage.push(error)) };
}

/** Turns a JSON answer into a problem that names the damage, and still has every field of the answer. */
export async function withDamage(reply: Response, damage: DamageError[]): Promise<Response> {
  if (!damage[0] || !reply.ok) return reply;
  const fault = problem(503, damage[0].message, { damaged: damage.map(({ key }) => key) });
  // Joined as text, which keeps big integers exact.
  return new Response(`${(await fault.text()).slice(0, -1)},${(await reply.text()).slice(1)}`, fault);
}
