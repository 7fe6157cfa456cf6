// Answers requests from a scenario's sites, and keeps what their servers would know.
import { createHash } from "node:crypto";
import type { Answer, Failure, FetchRequest, Headers } from "../../../shared/web/types.ts";
import type { Process } from "./process.ts";
import type { Page, Served, Sites, Trouble } from "./sites.ts";
import type { World } from "./world.ts";

export interface Hit {
  /** The URL and, after a space, the body. */
  name: string;
  host: string;
  by: Process;
  at: number;
  endedAt?: number;
  statusOnly: boolean;
  /** It came too soon for the host's limit. */
  refused?: true;
  /** The end of the pause that the answer asked for. */
  pausedUntil?: number;
}

export const nameOf = (url: string, body?: string): string => (body === undefined ? url : `${url} ${body}`);
export const hostIn = (name: string): string => name.split("/")[2] as string;

const answer = (status: number, headers: Headers = [], body = ""): Answer => ({
  status,
  headers,
  body: Buffer.from(body),
});
const failure = (reason: Failure["reason"]): Failure => ({ reason, detail: reason, transient: true });

export class Web {
  readonly hits: Hit[] = [];
  /** By the body's SHA-256. */
  readonly served = new Map<string, Served>();
  /** Lasting troubles are over. */
  healed = false;
  readonly #world: World;
  readonly #sites: Sites;
  readonly #asked = new Map<string, number>();
  /** When each limited host's bucket will be full again. */
  readonly #fullAt = new Map<string, number>();

  constructor(world: World) {
    this.#world = world;
    this.#sites = world.scenario.sites;
  }

  async fetch(by: Process, request: FetchRequest): Promise<Answer | Failure> {
    const { clock } = this.#world;
    if (request.signal?.aborted) return failure("aborted");
    const name = nameOf(request.url, request.body);
    const hit: Hit = { name, host: hostIn(name), by, at: clock.now(), statusOnly: request.read === "none" };
    this.hits.push(hit);
    this.#world.trace?.(`request ${name}`);
    const page = this.#sites.pages.get(name);
    const reply = this.#refusal(hit) ?? this.#reply(hit, page, request);
    const timesOut = "reason" in reply && reply.reason === "timeout";
    await by.sleep(timesOut ? request.timeoutMs : ((hit.refused ? undefined : page?.ms) ?? 10), request.signal);
    hit.endedAt = clock.now();
    if (request.signal?.aborted) return failure("aborted");
    if (page?.kind === "killer" && !hit.refused) {
      this.#world.mark(by.attempts);
      return by.die();
    }
    if ("reason" in reply) return reply;
    const pause = reply.headers.find(([header]) => header === "retry-after");
    if (pause) hit.pausedUntil = clock.now() + Number(pause[1]) * 1000;
    return hit.statusOnly ? { ...reply, body: Buffer.alloc(0) } : reply;
  }

  refusalsOf(name: string): number {
    return this.hits.filter((hit) => hit.name === name && hit.refused).length;
  }

  /** robots.txt is left out, since one that is refused to the end would allow everything. */
  #refusal(hit: Hit): Answer | undefined {
    const limit = this.#sites.limits?.get(hit.host);
    if (!limit || hit.name.endsWith("/robots.txt")) return undefined;
    const tokenMs = 1000 / limit.perSecond;
    const fullAt = Math.max(hit.at, this.#fullAt.get(hit.host) ?? 0) + tokenMs;
    if (fullAt - hit.at <= limit.burst * tokenMs) return void this.#fullAt.set(hit.host, fullAt);
    hit.refused = true;
    this.#world.note("a request over a host's limit");
    return answer(429, limit.tells ? [["retry-after", "1"]] : []);
  }

  #reply({ name, host }: Hit, page: Page | undefined, request: FetchRequest): Answer | Failure {
    const before = this.#asked.get(name) ?? 0;
    this.#asked.set(name, before + 1);
    const { dead, robots } = this.#sites;
    if (dead?.host === host && !this.healed) return failure(dead.kind);
    const rules = name.endsWith("/robots.txt") ? robots.get(host) : undefined;
    if (rules) {
      const delay = rules.crawlDelay ? `Crawl-delay: ${rules.crawlDelay}\n` : "";
      const text = `User-agent: *\nDisallow: ${rules.disallow ?? ""}\n${delay}Sitemap: http://${host}/sitemap.xml\n`;
      return before < rules.failures ? answer(503) : answer(200, [["content-type", "text/plain"]], text);
    }
    if (!page || page.kind === "killer") return answer(404);
    if (page.kind === "redirect") return redirect(page.to, page.sets);

    const { trouble, gate } = page;
    if (trouble && before < trouble.times && !(this.healed && trouble.times === Infinity))
      return this.#fail(trouble.kind);
    if (gate && !request.headers.cookie?.includes(`${gate.cookie}=1`)) {
      return redirect(gate.to, gate.to === name ? gate.cookie : undefined);
    }
    if (this.served.has(request.headers["if-none-match"] ?? "") && this.#world.dice.chance(0.7)) return answer(304);
    const served = page.serve(this.served.size);
    const hash = createHash("sha256").update(served.body).digest("hex");
    this.served.set(hash, served);
    return answer(
      200,
      [
        ["content-type", served.type],
        ["etag", hash],
      ],
      served.body,
    );
  }

  #fail(trouble: Trouble): Answer | Failure {
    if (typeof trouble === "string") return failure(trouble);
    return answer(trouble, trouble === 429 ? [["retry-after", this.#world.dice.pick(["1", "5", "200"])]] : []);
  }
}

function redirect(to: string, cookie: string | undefined): Answer {
  const sets: Headers = cookie ? [["set-cookie", `${cookie}=1; Path=/`]] : [];
  return answer(302, [["location", to], ...sets]);
}
