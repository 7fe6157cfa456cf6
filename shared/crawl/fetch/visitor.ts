// All that visiting a page needs. It holds no rows and no queue, so `try` can make one with no home.

import QuickLRU from "quick-lru";
import type { Renderer } from "../../browser/types.ts";
import { cached } from "../../cached.ts";
import type { Extractor } from "../../extract/types.ts";
import { limitInFlight } from "../../features/render/in-flight.ts";
import type { Session } from "../../features/session/session.ts";
import type { Spec } from "../../spec/types.ts";
import type { HookRunner } from "../../threads/hooks.ts";
import type { Robots } from "../../web/robots.ts";
import type { Fetcher } from "../../web/types.ts";
import { paramDropper } from "../../web/url.ts";
import type { Budget } from "../rules/budget.ts";
import { createRequester, type PrivateAddresses, type Requester } from "../rules/request.ts";
import type { FetchSettings } from "../stored/definition.ts";
import type { Blobs, Ports, Store } from "../stored/ports.ts";
import { unstash } from "../stored/stash.ts";

/** How a home reaches pages and reads them. */
export interface Network {
  fetcher: Fetcher;
  privateAddresses: PrivateAddresses;
  extractor?: Extractor;
  /** Gives the hooks that a spec names. */
  hooks?(name: string): Promise<HookRunner>;
  renderer?: Renderer;
}

/** The part of a run that a visit uses. */
export interface VisitedRun {
  id: string;
  spec: Spec;
  ports: Pick<Ports, "clock" | "random" | "gzip"> & { blobs: Pick<Blobs, "put" | "get" | "versions"> };
  store: Pick<Store, "host" | "putHost">;
  budget: Pick<Budget, "batchSize" | "fetchMs" | "waitMs" | "inlineBytes">;
}

export interface Visitor extends VisitedRun {
  fetcher: Fetcher;
  extractor: Extractor;
  renderer?: Renderer;
  requester(): Promise<Requester>;
  /** Each is set only if the spec asks for it. */
  hooks?(): Promise<HookRunner>;
  session?(): Promise<Session>;
  dropParams(url: string): string;
  /** Decodes the rules that a host's state holds. */
  robots(stashed: string): Promise<Robots>;
}

/** A crawl started again with a fresh token uses it within this time. */
const SETTINGS_MS = 60_000;
const ROBOTS_KEPT = 100;

const extractInProcess: Extractor = async (...args) => (await import("../../extract/items.ts")).extractItems(...args);

const noHooks = (name: string): Promise<never> => Promise.reject(new Error(`the hooks ${name} are not known here`));

export function createVisitor(
  { id, spec, ports, store, budget }: VisitedRun,
  { fetcher, privateAddresses, extractor = extractInProcess, hooks = noHooks, renderer }: Network,
  readSettings: () => Promise<FetchSettings>,
): Visitor {
  const requesters = new QuickLRU<string, Promise<Requester>>({ maxSize: 2 });
  const robots = new QuickLRU<string, Promise<Robots>>({ maxSize: ROBOTS_KEPT });
  const loadRequester = async (): Promise<Requester> =>
    createRequester(spec, await readSettings(), privateAddresses, ports.random);
  let session: Promise<Session> | undefined;
  const openSession = (): Promise<Session> => {
    session ??= import("../../features/session/session.ts").then(({ Session }) => new Session(visitor, readSettings));
    return session;
  };
  const visitor: Visitor = {
    id,
    spec,
    ports,
    store,
    budget,
    fetcher: spec.render ? limitInFlight(fetcher, spec.concurrency) : fetcher,
    extractor,
    renderer,
    requester: () => cached(requesters, String(Math.floor(ports.clock.now() / SETTINGS_MS)), loadRequester),
    hooks: spec.hooks === undefined ? undefined : hooks.bind(undefined, spec.hooks),
    session: spec.login || spec.cookies ? openSession : undefined,
    dropParams: spec.ignoreParams?.length ? paramDropper(spec.ignoreParams) : (url) => url,
    robots: (stashed) => cached(robots, stashed, () => unstash<Robots>(ports.blobs, stashed)),
  };
  return visitor;
}
