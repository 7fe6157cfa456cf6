// The crawl's jar decides what is sent. The browser has a copy for scripts to read, and their changes go back.
import type { Protocol as Devtools } from "devtools-protocol";
import { type StoredCookie, sameSiteOf } from "../web/cookies.ts";
import type { Headers } from "../web/types.ts";
import type { Tab } from "./tab.ts";
import type { Job } from "./types.ts";

const slotOf = ({ name, domain, subdomains, path }: StoredCookie): string => `${name};${domain};${subdomains};${path}`;
/** The jar keeps a header's bytes, and the protocol speaks UTF-8. */
const asText = (bytes: string): string => Buffer.from(bytes, "latin1").toString();
const asBytes = (text: string): string => Buffer.from(text).toString("latin1");

/** In the protocol, a dot before the domain takes in subdomains, and times are in seconds. */
function toBrowser({ name, value, domain, subdomains, expires, ...rest }: StoredCookie): Devtools.Network.CookieParam {
  const named = { name: asText(name), value: asText(value), domain: subdomains ? `.${domain}` : domain };
  return {
    path: rest.path,
    secure: rest.secure,
    httpOnly: rest.httpOnly,
    ...named,
    expires: expires && expires / 1000,
  };
}

function fromBrowser({ name, value, domain, path, secure, sameSite, expires }: Devtools.Network.Cookie): StoredCookie {
  return {
    name: asBytes(name),
    value: asBytes(value),
    domain: domain.replace(/^\./, ""),
    path,
    ...(domain.startsWith(".") && { subdomains: true }),
    ...(secure && { secure }),
    ...sameSiteOf(sameSite),
    ...(expires > 0 && { expires: Math.round(expires * 1000) }),
  };
}

export class Cookies {
  readonly #tab: Tab;
  readonly #job: Job;
  #known = new Map<string, StoredCookie>();
  /** The `name=value` of each `Set-Cookie`. The jar has those already, or a newer value from another page. */
  readonly #served = new Set<string>();
  #lastHeader = "";
  #reported: Promise<void> = Promise.resolve();

  constructor(tab: Tab, job: Job) {
    this.#tab = tab;
    this.#job = job;
  }

  async load(): Promise<void> {
    const cookies = (await this.#job.cookies?.()) ?? [];
    if (!cookies.length) return;
    // One by one, so that a cookie which the browser will not have does not take the others with it.
    await Promise.allSettled(cookies.map((cookie) => this.#tab.send("Network.setCookie", toBrowser(cookie))));
    this.#known = await this.#read();
  }

  noteAnswer(headers: Headers): void {
    for (const [name, value] of headers)
      if (name === "set-cookie") this.#served.add(value.split(";", 1)[0]?.trim() ?? "");
  }

  /** A request's own header shows whether there may be anything to report. */
  reportBefore(header = ""): Promise<void> {
    if (header === this.#lastHeader) return this.#reported;
    this.#lastHeader = header;
    return this.report();
  }

  report(): Promise<void> {
    this.#reported = this.#reported.then(async () => {
      const [before, now] = [this.#known, await this.#read()];
      this.#known = now;
      const set = [...now].filter(([slot, { value }]) => before.get(slot)?.value !== value).map(([, cookie]) => cookie);
      const changed = [
        ...set.filter(({ name, value }) => !this.#served.has(`${name}=${value}`)),
        ...[...before].filter(([slot]) => !now.has(slot)).map(([, cookie]) => ({ ...cookie, expires: 0 })),
      ];
      if (changed.length) await this.#job.onCookies?.(changed);
    });
    return this.#reported;
  }

  /** Those that a script can touch. */
  async #read(): Promise<Map<string, StoredCookie>> {
    const { cookies } = await this.#tab.protocol.send("Storage.getCookies");
    const open = cookies.filter(({ httpOnly }) => !httpOnly).map(fromBrowser);
    return new Map(open.map((cookie) => [slotOf(cookie), cookie]));
  }
}
