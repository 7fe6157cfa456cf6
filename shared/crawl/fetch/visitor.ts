// All that visiting a page needs. It holds no rows and no queue, so `try` can make one with no home.

import type { Renderer } from "../../browser/types.ts";
import type { Extractor } from "../../extract/types.ts";
import { cachedLoader } from "../../memoize.ts";
import { isLoggedIn } from "../../spec/credentials/logged-in.ts";
import type { HookRunner } from "../../threads/hooks.ts";
import type { Robots } from "../../web/robots.ts";
import type { Fetcher } from "../../web/types.ts";
import { paramDropper } from "../../web/url.ts";
import { Guard } from "../actions/guard.ts";
import { createRequester, type PrivateAddresses, type Requester } from "../rules/request.ts";
import type { FetchSettings } from "../stored/definition.ts";
import { unstash } from "../stored/stash.ts";
import type { VisitedRun } from "./host.ts";
import { type Send, sender } from "./send.ts";
import type { Stages } from "./stages.ts";

/** How a home reaches pages and reads them. */
export interface Network {
  fetcher: Fetcher;
  privateAddresses: PrivateAddresses;
  extractor?: Extractor;
  /** Gives the hooks that a spec names. */
  hooks?(name: string): Promise<HookRunner>;
  renderer?: Renderer;
}

export interface Visitor extends VisitedRun, Pick<Network, "hooks" | "renderer"> {
  /** Those of the spec's features. */
  stages: Stages[];
  send: Send;
  guard: Guard;
  extractor: Extractor;
  /** Reads the crawl's secrets as they are now. */
  settings(): Promise<FetchSettings>;
  requester(): Promise<Requester>;
  dropParams(url: string): string;
  /** Decodes the rules that a host's state holds. */
  robots(stashed: string): Promise<Robots>;
}

/** A crawl started again with a fresh token uses it within this time. */
const SETTINGS_MS = 60_000;
const ROBOTS_KEPT = 200;

const extractInProcess: Extractor = async (...args) => (await import("../../extract/items.ts")).extractItems(...args);

export async function createVisitor(
  { id, spec, ports, store, budget }: VisitedRun,
  { fetcher, privateAddresses, extractor = extractInProcess, hooks, renderer }: Network,
  settings: () => Promise<FetchSettings>,
  features: { stages?(visitor: Visitor): Stages | Promise<Stages> }[],
): Promise<Visitor> {
  const requesterAt = cachedLoader(2, async (_: number) =>
    createRequester(spec, await settings(), privateAddresses, ports.random),
  );
  const visitor: Visitor = {
    ...{ id, spec, ports, store, budget, extractor, hooks, renderer, settings },
    stages: [],
    send: fetcher,
    guard: new Guard(spec, isLoggedIn(spec)),
    requester: () => requesterAt(Math.floor(ports.clock.now() / SETTINGS_MS)),
    dropParams: paramDropper(spec.ignoreParams ?? []),
    robots: cachedLoader(ROBOTS_KEPT, (stashed) => unstash<Robots>(ports.blobs, stashed)),
  };
  for (const { stages } of features) if (stages) visitor.stages.push(await stages(visitor));
  if (visitor.stages.some(({ signsIn }) => signsIn)) visitor.guard = new Guard(spec, true);
  visitor.send = sender(ports.clock, fetcher, visitor.stages);
  return visitor;
}
