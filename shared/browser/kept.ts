// The scripts and style sheets that a tab's browser may keep from page to page, which spares it their transfer and
// their compiling. A page that uses one has still made that request, so the crawl must hear of it.
import type { PageAnswer, PageRequest } from "./types.ts";

const KEPT_TYPES = new Set(["Script", "Stylesheet"]);

interface Session {
  send(method: "Network.setCacheDisabled", params: { cacheDisabled: boolean }): Promise<void>;
}

export class Kept {
  readonly #tab: Session;
  readonly #requests = new Map<string, PageRequest>();
  #owner: object | undefined;

  constructor(tab: Session) {
    this.#tab = tab;
  }

  /** A tab serves several sessions, and on AWS several crawls. A site may give each another script. */
  async handTo(owner: object | undefined): Promise<void> {
    if (owner !== this.#owner && this.#requests.size) {
      // Unlike `clearBrowserCache`, this empties the renderer's memory.
      for (const cacheDisabled of [true, false]) await this.#tab.send("Network.setCacheDisabled", { cacheDisabled });
      this.#requests.clear();
    }
    this.#owner = owner;
  }

  /** Tells whether the browser may keep the answer. */
  offer(resourceType: string, request: PageRequest, { status, lasts }: PageAnswer): boolean {
    if (!this.#owner || !lasts || status !== 200 || !KEPT_TYPES.has(resourceType)) return false;
    this.#requests.set(request.url, request);
    return true;
  }

  requestFor(url: string): PageRequest | undefined {
    return this.#requests.get(url);
  }
}
