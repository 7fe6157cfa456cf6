// Hooks that are slow, random, throw, and take their thread or their whole process down.
import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import type { HookRunner } from "../../../shared/threads/hooks.ts";
import type { Process } from "./process.ts";
import type { World } from "./world.ts";

const FAILURE_RATE = 0.08;

/** What the `page` hook gave for each body. No body is served twice, but a 304 brings one back. */
export class HookLog {
  readonly #given = new Map<string, string[][]>();
  #calls = 0;

  /** Tokens that no other call gives, so that a result which mixes two calls shows. */
  draw(body: Buffer, count: number): string[] {
    const hash = createHash("sha256").update(body).digest("hex");
    const call = ++this.#calls;
    const tokens = Array.from({ length: count }, (_, index) => `h${call}-${index}`);
    this.#given.set(hash, [...(this.#given.get(hash) ?? []), tokens]);
    return tokens;
  }

  /** The items of the one call whose result was stored. Undefined if the hook never saw this body. */
  storedFor(hash: string, stored: Set<string>): string[] | undefined {
    const calls = this.#given.get(hash);
    if (!calls) return undefined;
    const found = calls.filter((tokens) => tokens.some((token) => stored.has(token)));
    assert.ok(found.length <= 1, "two calls of a hook for one page both count");
    // If none is stored, the last call's are missed.
    return found[0] ?? calls.at(-1);
  }
}

export function simulatedHooks(world: World, process: Process): HookRunner {
  const { dice } = world;
  async function misbehave(leftMs: number, signal?: AbortSignal): Promise<void> {
    const fate = dice.chance(FAILURE_RATE) ? dice.pick(["throws", "never ends", "ends its thread"]) : undefined;
    await process.sleep(fate === "never ends" ? leftMs : dice.pick([0, 1, 40, 900]), signal);
    if (world.strikes("death", [...process.attempts])) {
      world.note("death in a hook");
      return process.die();
    }
    if (fate) world.note(`a hook that ${fate}`);
    if (fate || signal?.aborted) throw new Error(`the hook ${fate ?? "was stopped"}`);
  }
  return {
    has: ["request", "page"],
    async request({ headers }, { leftMs, signal }) {
      await misbehave(leftMs, signal);
      return headers;
    },
    async page({ document }, { leftMs, signal }) {
      await misbehave(leftMs, signal);
      return { items: world.hookLog.draw(document.body, dice.int(1, 3)).map((token) => JSON.stringify({ token })) };
    },
  };
}
