// Runs a page in the browser, with a way to ask, the cookies, and a record of all that it was given.

import type { PageAnswer, PageRequest } from "../../browser/types.ts";
import { type Browse, identityAt } from "../../crawl/fetch/bridge.ts";
import { type Hider, hiderFor } from "../../crawl/fetch/hide.ts";
import type { Visitor } from "../../crawl/fetch/visitor.ts";
import { blobKeys, sha256 } from "../../crawl/stored/keys.ts";
import { MAX_PACKED_BODY_BYTES } from "../../crawl/stored/pack.ts";
import { ownRecord } from "../../crawl/stored/rendering.ts";
import { UsageError } from "../../errors.ts";
import { type Asset, Assets } from "./assets.ts";
import { OwnRequests } from "./own-requests.ts";
import { hidingTokens, withoutTokens } from "./tokens.ts";

/** A smaller asset takes less room in each pack than it would cost as a file. */
const MIN_FILE_BYTES = 1024;
/** A replay tool finds the answer to a POST by its body. */
const MAX_KEPT_REQUEST_BODY = 16_384;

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
  const { status, headers, body } = stored;
  const file = asFile || body.length > MAX_PACKED_BODY_BYTES ? blobKeys.file(id, sha256(body)) : undefined;
  if (file) await ports.blobs.put(file, body, "application/octet-stream");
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

export function browser(visitor: Visitor): Browse {
  const { spec, renderer, ports } = visitor;
  const requests = new OwnRequests(visitor);
  let kept: { assets: Assets; login?: number } = { assets: new Assets() };

  const once: Browse = async ({ url, host, served, signal, jar, storage, login, onData, onStorage, tokens }) => {
    if (!renderer) throw new UsageError("render needs a browser, and this worker has none");
    const requester = await visitor.requester();
    const records: Buffer[] = [];
    /** A member's are recorded at the end, since an answer may hold a token that only a later request shows as one. */
    const data: [PageRequest, PageAnswer, Hider | undefined][] = [];
    let setCookie = false;
    const isOwn = (domain: string): boolean => `.${new URL(url).hostname}`.endsWith(`.${domain}`);
    const identity = identityAt(url, requester, ports.clock, (domain) => (isOwn(domain) ? jar() : undefined));
    const assets = (): Assets => {
      if (kept.login !== login?.()) kept = { assets: new Assets(), login: login?.() };
      return kept.assets;
    };
    const clicks = visitor.guard.clicksOn(url);
    const result = await renderer.render({
      ...spec.render,
      ...identity,
      served,
      signal,
      storage,
      onStorage,
      owner: assets,
      mayClick: clicks && ((control) => clicks.admit(control)),
      timeoutMs: spec.timeout * 1000,
      onCookies(changed) {
        setCookie = true;
        return identity.onCookies?.(changed);
      },
      async ask(request, ended) {
        const refused = clicks?.refusalOf(request);
        if (refused) return { refused };
        const fetch = () => requests.ask(host, url, request, ended);
        // A server may allow each origin by name.
        const key = `${request.headers.origin} ${request.url}`;
        const { reply, asset } =
          request.kind === "asset" ? await assets().get(key, request.url, fetch) : { reply: await fetch() };
        if ("refused" in reply) return reply;
        if (request.kind === "data") onData?.(request.url, reply);
        if (request.method === "OPTIONS") return reply;
        const hider = hiderFor(visitor, requester, host, url, request.url);
        if (request.kind === "data" && visitor.guard.loggedIn) data.push([request, reply, hider]);
        else
          records.push(
            await (asset
              ? sharedRecord(visitor, hider, request, asset)
              : recordOf(visitor, hider, request, reply, false)),
          );
        return reply;
      },
    });
    const hide = hidingTokens(data, tokens?.() ?? []);
    for (const [request, reply, hider] of data.splice(0))
      records.push(await recordOf(visitor, hider, ...withoutTokens(hide, request, reply), false));
    return { result, records, setCookie, hide };
  };

  return async (page) => {
    const first = await once(page);
    // A browser may be killed from outside, or brought down by an earlier page.
    return "failed" in first.result && first.result.crashed && spec.retries > 0 ? once(page) : first;
  };
}
