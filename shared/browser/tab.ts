// A browser with one tab, which serves one page after another. With a browser to itself, every request that is seen
// is that page's, no other page shares its storage, and a crash costs nobody else.
import { readFileSync } from "node:fs";
import { isDeepStrictEqual } from "node:util";
import type { Protocol as Devtools } from "devtools-protocol";
import { Kept } from "./kept.ts";
import { type BrowserProcess, type LaunchOptions, launch } from "./launch.ts";
import { VIEWPORT } from "./limits.ts";
import { HELPER, PAGE_SCRIPT } from "./page-script.ts";
import { BrowserFault, CRASHED, type Method, type ParamsOf, type Protocol, type ResultOf } from "./protocol.ts";
import type { PageAnswer, WebStorage } from "./types.ts";

const START_MS = 60_000;
const MEMORY_POLL_MS = 250;
/** An empty document of each origin, from which its storage is set. It is never asked of the site. */
const BLANK_PATH = "/.orbweaver-blank";
const BLANK: PageAnswer = {
  status: 200,
  headers: [["content-type", "text/html"]],
  body: Buffer.from("<!doctype html>"),
};
const CORNER = { x: 0, y: 0, width: 16, height: 16, scale: 1 };
const NOTHING_STORED = { local: [], session: [] };

/** A request that the browser holds until it is answered. */
export type Paused = Devtools.Fetch.RequestPausedEvent;

const ignore = (): void => {};

/** A process's own memory, without the program's pages, which all share. 0 where there is no /proc. */
function megabytesOf(pid: number): number {
  try {
    const status = readFileSync(`/proc/${pid}/status`, "latin1");
    return [...status.matchAll(/^Rss(?:Anon|Shmem):\s*(\d+)/gm)].reduce((sum, [, kb]) => sum + Number(kb) / 1024, 0);
  } catch {
    return 0;
  }
}

export class Tab {
  readonly protocol: Protocol;
  /** Of the main frame. */
  frameId = "";
  pages = 0;
  /** Answers requests while a page is open. */
  onRequest: ((paused: Paused) => void) | undefined;
  /** Those whose documents have been loaded since it was last cleaned. */
  readonly origins = new Set<string>();
  readonly kept: Kept = new Kept(this);
  readonly #process: BrowserProcess;
  readonly #memoryMb: number;
  #sessionId = "";
  #window: object | undefined;

  private constructor(browser: BrowserProcess, memoryMb: number) {
    this.#process = browser;
    this.protocol = browser.protocol;
    this.#memoryMb = memoryMb;
  }

  static async open(options: LaunchOptions): Promise<Tab> {
    const browser = await launch(options);
    const tab = new Tab(browser, options.memoryMb);
    try {
      await tab.within(START_MS, "it did not answer", () => tab.#attach());
      return tab;
    } catch (error) {
      await tab.close();
      if (!(error instanceof BrowserFault)) throw error;
      const lines = browser.complaint().split("\n");
      // Its crash handler goes on writing after the cause.
      const said =
        (lines.find((line) => line.includes(":FATAL:")) ?? lines.slice(-3).join(" ")).slice(-400) || error.message;
      throw new BrowserFault(said);
    }
  }

  send<M extends Method>(method: M, params?: ParamsOf<M>): Promise<ResultOf<M>> {
    return this.protocol.send(method, params, this.#sessionId);
  }

  /** Calls a function that a part of `page-script.ts` offers. */
  async call<Result = void>(name: string, ...args: unknown[]): Promise<Result> {
    const expression = `${HELPER}.${name}(${JSON.stringify(args).slice(1, -1)})`;
    const options = { expression, awaitPromise: true, returnByValue: true };
    const { result, exceptionDetails: thrown } = await this.send("Runtime.evaluate", options);
    if (thrown) throw new BrowserFault((thrown.exception?.description ?? thrown.text).split("\n", 1)[0]);
    return result.value;
  }

  /** Gives the browser up if `work` takes longer. */
  async within<Result>(ms: number, cause: string, work: () => Promise<Result>): Promise<Result> {
    const timer = setTimeout(() => this.protocol.end(cause), ms);
    return work().finally(() => clearTimeout(timer));
  }

  /** The page may have dropped the request meanwhile, which is no fault. */
  answer({ requestId }: Paused, { status, headers, body }: PageAnswer): void {
    const binaryResponseHeaders = Buffer.from(headers.map((header) => header.join(": ")).join("\0"), "latin1");
    const answer = { responseCode: status, responsePhrase: "-", body: body.toString("base64") };
    this.protocol
      .send("Fetch.fulfillRequest", {
        requestId,
        ...answer,
        binaryResponseHeaders: binaryResponseHeaders.toString("base64"),
      })
      .catch(() => this.refuse({ requestId }));
  }

  refuse({ requestId }: Pick<Paused, "requestId">): void {
    this.protocol.send("Fetch.failRequest", { requestId, errorReason: "BlockedByClient" }).catch(ignore);
  }

  /** Ends the browser if it outgrows its memory, until the function that this returns is called. */
  watchMemory(): () => void {
    const check = async (): Promise<void> => {
      if ((await this.megabytes()) > this.#memoryMb) this.protocol.end(`it took over ${this.#memoryMb} MB of memory`);
    };
    const timer = setInterval(() => check().catch(ignore), MEMORY_POLL_MS);
    return () => clearInterval(timer);
  }

  async megabytes(): Promise<number> {
    const { processInfo } = await this.protocol.send("SystemInfo.getProcessInfo");
    // Where all runs in one process, as on Lambda, that is listed once for each of its roles.
    return [...new Set(processInfo.map(({ id }) => id))].reduce((sum, pid) => sum + megabytesOf(pid), 0);
  }

  /** A picture or a pointer needs the window painted. Without that the page has the same layout, for less work. */
  async resize(height: number, isPainted = true): Promise<void> {
    const window = {
      ...VIEWPORT,
      height,
      deviceScaleFactor: 1,
      mobile: false,
      viewport: isPainted ? undefined : CORNER,
    };
    if (isDeepStrictEqual(window, this.#window)) return;
    this.#window = window;
    await this.send("Emulation.setDeviceMetricsOverride", window);
  }

  /** Leaves the open page for an empty document of this origin. */
  async enter(origin: string): Promise<void> {
    this.onRequest = undefined;
    await this.send("Page.navigate", { url: origin + BLANK_PATH });
  }

  async store(storage: WebStorage): Promise<void> {
    for (const [origin, stored] of Object.entries(storage)) {
      this.origins.add(origin);
      await this.enter(origin);
      await this.call("store", stored);
    }
  }

  /** Removes all that the page left. It is unloaded first, since it may write as it goes. */
  async clean(): Promise<void> {
    const origins = [...this.origins].reverse();
    await this.store(Object.fromEntries(origins.map((origin) => [origin, NOTHING_STORED])));
    this.origins.clear();
    const storageTypes = "indexeddb,cache_storage,file_systems,service_workers,storage_buckets";
    await Promise.all([
      ...origins.map((origin) => this.send("Storage.clearDataForOrigin", { origin, storageTypes })),
      this.send("Network.clearBrowserCookies"),
      this.send("Page.resetNavigationHistory"),
    ]);
  }

  close(): Promise<void> {
    return this.#process.close();
  }

  async #attach(): Promise<void> {
    const { protocol } = this;
    const { targetId } = await protocol.send("Target.createTarget", { url: "about:blank" });
    const attached = await protocol.send("Target.attachToTarget", { targetId, flatten: true });
    [this.frameId, this.#sessionId] = [targetId, attached.sessionId];

    protocol.on("Fetch.requestPaused", (paused) => {
      if (this.onRequest) this.onRequest(paused);
      else if (paused.request.url.endsWith(BLANK_PATH)) this.answer(paused, BLANK);
      else this.refuse(paused);
    });
    protocol.on("Page.javascriptDialogOpening", ({ type }) => {
      this.send("Page.handleJavaScriptDialog", { accept: type === "beforeunload" }).catch(ignore);
    });
    protocol.on("Target.targetCreated", ({ targetInfo }) => {
      if (targetInfo.targetId !== targetId)
        protocol.send("Target.closeTarget", { targetId: targetInfo.targetId }).catch(ignore);
    });
    protocol.on("Inspector.targetCrashed", () => protocol.end(CRASHED));
    await Promise.all([
      // On the browser's own session, which also sees the requests of workers.
      protocol.send("Fetch.enable"),
      protocol.send("Target.setDiscoverTargets", { discover: true, filter: [{ type: "page" }] }),
      protocol.send("Browser.setDownloadBehavior", { behavior: "deny" }),
      this.send("Page.enable"),
      this.send("Network.enable", { maxTotalBufferSize: 0, maxResourceBufferSize: 0, maxPostDataSize: 1 }),
      this.send("Emulation.setFocusEmulationEnabled", { enabled: true }),
      this.send("Page.addScriptToEvaluateOnNewDocument", { source: PAGE_SCRIPT }),
    ]);
  }
}
