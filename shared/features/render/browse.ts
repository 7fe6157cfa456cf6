// What a tab needs from the crawl: a way to ask, the cookies, and a record of all that it was given.
import type { Job, PageAnswer, PageRequest } from "../../browser/types.ts";
import type { Jar } from "../../crawl/fetch/cookies.ts";
import { type Hider, hiderFor } from "../../crawl/fetch/hide.ts";
import type { Host } from "../../crawl/fetch/host.ts";
import { UNSTORED_HEADERS } from "../../crawl/fetch/keep.ts";
import type { Visitor } from "../../crawl/fetch/visitor.ts";
import { blobKeys, sha256 } from "../../crawl/stored/keys.ts";
import { MAX_PACKED_BODY_BYTES } from "../../crawl/stored/pack.ts";
import { ownRecord } from "../../crawl/stored/rendering.ts";
import { mergeCookies } from "../../web/cookies.ts";
import type { Headers } from "../../web/types.ts";
import { type Asset, Assets } from "./assets.ts";
import { OwnRequests } from "./own-requests.ts";

/** A smaller asset takes less room in each pack than it would cost as a file. */
const MIN_FILE_BYTES = 1024;
/** A replay tool finds the answer to a POST by its body. */
const MAX_KEPT_REQUEST_BODY = 16_384;

const byWorker = new WeakMap<Visitor, { requests: OwnRequests; assets: Assets; login?: number }>();

async function recordOf(
  { id, ports }: Visitor,
  hider: Hider | undefined,
  request: PageRequest,
  answer: PageAnswer,
  asFile: boolean,
): Promise<Buffer> {
  const [url = "", sent = ""] = [request.url, request.body ?? ""].map((text) => hider?.text(text) ?? text);
  const stored = hider?.answer(answer) ?? answer;
  const { method } = request;
  const { status, body } = stored;
  const file = asFile || body.length > MAX_PACKED_BODY_BYTES ? blobKeys.file(id, sha256(body)) : undefined;
  if (file) await ports.blobs.put(file, body, "application/octet-stream");
  const headers: Headers = stored.headers.filter(([name]) => !UNSTORED_HEADERS.has(name));
  headers.push(["content-length", String(body.length)]);
  const asked = method !== "GET" && { method, requestBody: sent.length <= MAX_KEPT_REQUEST_BODY ? sent : undefined };
  const fetchedAt = new Date(ports.clock.now()).toISOString();
  return ownRecord({ url, status, headers, body, file, fetchedAt, ...asked }, ports.random);
}

/** Each page's record is whole by itself, since any other page's pack may never be committed. */
function sharedRecord(visitor: Visitor, hider: Hider | undefined, request: PageRequest, asset: Asset): Promise<Buffer> {
  asset.shared ??= recordOf(visitor, hider, request, asset.answer, asset.answer.body.length >= MIN_FILE_BYTES).catch(
    (error) => {
      asset.shared = undefined;
      throw error;
    },
  );
  return asset.shared;
}

/** The job for a page of this host. `records` gets a WARC record for each answer. */
export async function jobFor(
  visitor: Visitor,
  host: Host,
  url: string,
  signal: AbortSignal,
  records?: Buffer[],
): Promise<Job> {
  const worker = byWorker.get(visitor) ?? { requests: new OwnRequests(visitor), assets: new Assets() };
  byWorker.set(visitor, worker);
  const requester = await visitor.requester();
  const { headers } = requester({ url });
  const session = await visitor.session?.();
  const jar = (): Jar => session?.jarFor(url) ?? host.state;
  const assets = (): Assets => {
    // A script may hold the session's token.
    if (worker.login !== session?.stored.number) [worker.assets, worker.login] = [new Assets(), session?.stored.number];
    return worker.assets;
  };
  return {
    url,
    signal,
    owner: assets,
    storage: session?.storage,
    timeoutMs: visitor.spec.timeout * 1000,
    userAgent: headers["user-agent"] ?? "",
    cookies: () => jar().cookies,
    onCookies(changed) {
      const now = visitor.ports.clock.now();
      const own = changed.filter(({ domain }) => `.${new URL(url).hostname}`.endsWith(`.${domain}`));
      jar().cookies = mergeCookies(jar().cookies, own).filter(({ expires = Infinity }) => expires > now);
    },
    async ask(request, ended) {
      const fetch = () => worker.requests.ask(host, url, request, ended);
      // A server may allow each origin by name.
      const key = `${request.headers.origin} ${request.url}`;
      const { reply, asset } =
        request.kind === "asset" ? await assets().get(key, request.url, fetch) : { reply: await fetch() };
      if ("refused" in reply || !records || request.method === "OPTIONS") return reply;
      const hider = await hiderFor(visitor, requester, host, url, request.url);
      records.push(
        await (asset ? sharedRecord(visitor, hider, request, asset) : recordOf(visitor, hider, request, reply, false)),
      );
      return reply;
    },
  };
}
