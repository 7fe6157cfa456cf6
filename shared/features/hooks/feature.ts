// The `request` hook, as the last thing before a request is sent.

import type { Renderer } from "../../browser/types.ts";
import type { Requester } from "../../crawl/rules/request.ts";
import { hideInMessage, secretsOfHeaders } from "../../crawl/rules/secrets.ts";
import type { Blobs, Ports } from "../../crawl/stored/ports.ts";
import { messageOf } from "../../errors.ts";
import type { Extractor } from "../../extract/types.ts";
import type { Spec } from "../../spec/types.ts";
import type { HookRunner } from "../../threads/hooks.ts";
import { timeLimitOf } from "../../threads/time-limit.ts";
import type { Failure, Fetcher, FetchRequest } from "../../web/types.ts";

/** What it takes to make a crawl's requests, apart from its hosts and its session. */
export interface Caller {
  id: string;
  spec: Spec;
  ports: Pick<Ports, "clock" | "random"> & { blobs: Pick<Blobs, "put" | "get" | "versions"> };
  fetcher: Fetcher;
  extractor: Extractor;
  renderer?: Renderer;
  requester(): Promise<Requester>;
  /** Only if the spec has hooks. */
  hooks?(): Promise<HookRunner>;
}

/** Changes the request's headers. If it gives a failure, the request must not be sent. */
export async function hookRequest({ spec, hooks }: Caller, request: FetchRequest): Promise<Failure | undefined> {
  const { url, method, headers, body, signal } = request;
  try {
    const runner = await hooks?.();
    if (!runner?.has.includes("request")) return undefined;
    request.headers = await runner.request({ url, method, headers, body }, timeLimitOf(spec, signal));
    return undefined;
  } catch (error) {
    if (signal?.aborted) return { reason: "aborted", detail: "the crawl was stopped", transient: true };
    // The cookies of a login that fails are known nowhere else.
    return { reason: "hook", detail: hideInMessage(secretsOfHeaders(headers), messageOf(error)), transient: false };
  }
}
