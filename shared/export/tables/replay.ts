// A spec's requests, answered from a stored crawl. So a mended rule also hands its new values to the rules below it.
import type { Results, StoredPage } from "../../crawl/read/results.ts";
import { MAX_REDIRECTS } from "../../crawl/rules/offers.ts";
import { offerRequest } from "../../crawl/rules/twins.ts";
import { rowKey } from "../../crawl/stored/keys.ts";
import type { Reach } from "../../crawl/stored/model.ts";
import type { Extraction } from "../../extract/types.ts";
import { unfold } from "../../spec/requests.ts";
import { ruleAt } from "../../spec/rules.ts";
import type { Call, Request, RequestDetails, Spec } from "../../spec/types.ts";
import { isContent, responseOf, type StoredResponse } from "../common/bodies.ts";
import { mapAhead } from "../common/streams.ts";

/** A loop may be far longer than the crawl that was cut short, so it ends at so many requests with no record. */
const SLICE = 500;
const READ_AHEAD = 8;

export class Replay {
  /** The keys of the pages that answered a request. */
  readonly used = new Set<string>();
  /** The requests of which the crawl has no record. */
  readonly missing = { count: 0, example: "" };
  readonly #results: Results;
  readonly #spec: Spec;
  readonly #made = new Set<string>();
  #calls: Call[];
  #following: Request[] = [];

  constructor(results: Results, spec: Spec) {
    this.#results = results;
    this.#spec = spec;
    this.#calls = spec.seeds.map((_, index) => ({ place: `seeds.${index}` }));
  }

  /** Takes on what an answer leads to. Call it before asking for the next answer. */
  follow({ calls = [], following = [] }: Partial<Extraction>): void {
    for (const call of calls) this.#calls.push(call);
    this.#following.push(...following);
  }

  /** The request's own row, else any that asked the same: the rule may have moved in the spec, or be new. */
  async #pageOf(url: string, details: RequestDetails, hops = 0): Promise<StoredPage | "again" | undefined> {
    const { key, reach } = offerRequest(this.#spec, url, {} as Reach, { request: details });
    const twin = rowKey(url, { ...details, twin: reach.join });
    if (this.#made.has(twin)) return "again";
    this.#made.add(twin);
    const { method = "GET", body = "" } = details;
    const own = (await this.#results.lookup([...new Set([twin, key])])).find(Boolean);
    const page = own ?? (await this.#results.find(url, { method, requestBody: body }));
    const { outcome, location, status = 0 } = page?.record ?? {};
    if (outcome !== "redirect" || !location || hops >= MAX_REDIRECTS) return page;
    const becomesGet = status === 303 || (method === "POST" && status < 307);
    return this.#pageOf(location, becomesGet ? { ...details, method: undefined, body: undefined } : details, hops + 1);
  }

  async *#waiting(): AsyncGenerator<Request> {
    const [calls, following] = [this.#calls, this.#following];
    [this.#calls, this.#following] = [[], []];
    yield* following;
    for (const call of calls) {
      const rule = ruleAt(this.#spec, call.place);
      for (let offset = 0, more = typeof rule === "object" && rule.items !== undefined; more; offset += SLICE) {
        const [before, slice] = [this.missing.count, unfold(this.#spec, call, offset, SLICE)];
        yield* slice.requests;
        more = slice.more && this.missing.count - before < SLICE - READ_AHEAD && slice.requests.length > 0;
      }
    }
  }

  async *answers(): AsyncGenerator<StoredResponse & { request: RequestDetails }> {
    const answer = async ({ url, details: request }: Request) => {
      const page = request && (await this.#pageOf(url, request));
      if (!page && !this.missing.count++) this.missing.example = url;
      const response = typeof page === "object" && isContent(page) && (await responseOf(this.#results, page));
      if (response) response.document.isRedirected = response.document.url !== url;
      return response && request && { ...response, request };
    };
    while (this.#calls.length || this.#following.length) {
      for await (const found of mapAhead(this.#waiting(), answer, READ_AHEAD)) {
        if (!found) continue;
        this.used.add(found.page.key);
        yield found;
      }
    }
  }
}
