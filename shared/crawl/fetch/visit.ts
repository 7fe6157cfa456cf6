// One request for one entry, as a row of stages. Features join them through `stages.ts`.
import { isChallenge } from "../../web/blocked.ts";
import type { Answer } from "../../web/types.ts";
import type { Requester } from "../rules/request.ts";
import { isFailure, type Reply } from "../rules/retries.ts";
import { hasHidden } from "../rules/secrets.ts";
import type { FetchEntry, Recorded, Refusal } from "../stored/model.ts";
import { readResponse } from "../stored/pack.ts";
import { unseal } from "../stored/seal.ts";
import { unlessDamaged } from "../stored/stash.ts";
import { broughtBy, carryCookies } from "./cookies.ts";
import { hiderFor } from "./hide.ts";
import type { Host } from "./host.ts";
import { afterBackoff, anotherTry } from "./judge.ts";
import { keep } from "./keep.ts";
import { readBodyOnce } from "./read-once.ts";
import { type Again, answered, type Findings, isOk, refusalOf, refused, type Visit } from "./record.ts";
import { readRedirect } from "./redirect.ts";
import { compose } from "./send.ts";
import type { Answered, Read } from "./stages.ts";
import { readChecked, readVerdict } from "./verdict.ts";
import type { Visitor } from "./visitor.ts";
import { findWrongFile } from "./wrong-file.ts";

export interface VisitOptions {
  requester: Requester;
  signal: AbortSignal;
  /** The record of the same request for another item, whose answer saves asking. */
  first?: Recorded;
}

async function read(visitor: Visitor, page: Answered): Promise<Findings | undefined> {
  const { entry, answer } = page;
  if (!isOk(answer) || isChallenge(answer))
    return { ...readVerdict(visitor.spec, answer), ...readRedirect(visitor, entry, answer) };
  if (entry.role === "check") return readChecked(visitor.spec, entry, answer);
  return findWrongFile(entry, answer) ?? readBodyOnce(visitor, page);
}

/** The entry as its site knows it. A stored URL shows no secret. */
async function withRealUrl(visitor: Visitor, { urlSecrets }: Requester, entry: FetchEntry): Promise<FetchEntry> {
  const url = (entry.sealedUrl && (await unseal<string>(visitor, entry.sealedUrl))) || entry.url;
  return { ...entry, url: urlSecrets?.fill(url) ?? url };
}

async function amended({ stages }: Visitor, entry: FetchEntry, first: Visit, answer?: Answer): Promise<Visit> {
  let visit = first;
  for (const { record } of stages) if (record) visit = await record(entry, visit, answer);
  return visit;
}

/** The visit of an entry that gets no answer. `askedAt` is unset if no request was made. */
export const refuse = (visitor: Visitor, entry: FetchEntry, refusal: Refusal, askedAt?: number): Promise<Visit> =>
  amended(visitor, entry, refused(entry, refusal, askedAt));

/** The caller holds a slot at the host's gate. */
export async function visit(
  visitor: Visitor,
  host: Host,
  entry: FetchEntry,
  { requester, signal, first }: VisitOptions,
): Promise<Visit | Again> {
  const { clock, blobs } = visitor.ports;
  // 1. Ask.
  const real = entry.sealedUrl || requester.urlSecrets ? await withRealUrl(visitor, requester, entry) : entry;
  const brought = await broughtBy(visitor, entry);
  const turn = { host, sentAt: clock.now(), ms: 0 };
  const twin = first?.body && (await unlessDamaged(readResponse(blobs, first.body)));
  const known = twin && !hasHidden(twin.headers) ? twin : undefined;
  const reply: Reply = known
    ? { ...known, storedFor: known.status }
    : await visitor.send(
        Object.assign(requester(real), { purpose: "page" as const, entry, host, turn, brought, signal }),
      );
  const { sentAt: askedAt, ms } = turn;
  try {
    // 2. Judge the reply.
    const again = !known && anotherTry(visitor, host, entry, { reply, askedAt });
    if (again) return again;
    if (isFailure(reply)) {
      const detail = hiderFor(visitor, requester, host, entry.url)?.message(reply.detail) ?? reply.detail;
      const refusal = refusalOf({ ...reply, detail });
      return await refuse(visitor, entry, refusal, refusal.outcome === "failed" ? askedAt : undefined);
    }

    // 3. Read the answer.
    const layers = visitor.stages.map((stages) => stages.read);
    const readAll = compose<Read>(layers, (page) => read(visitor, page));
    const findings = await readAll({ entry: real, answer: reply, host, signal });
    // Its rules or hooks were given up, which is no fault of the page.
    if (signal.aborted && findings?.retryable) return { again: entry };
    if (findings?.tryAgain) return afterBackoff(visitor, entry, "tries");

    // 4. Make its record, without the secrets.
    const hider = hiderFor(visitor, requester, host, entry.url);
    const stored = hider?.answer(reply) ?? reply;
    if (findings && !reply.storedFor) hider?.escapeLinks(findings);
    const shown = hider && findings ? await hider.findings(findings, reply.headers, entry, real.url) : findings;
    const recorded = answered(entry, stored, { status: reply.storedFor ?? reply.status, askedAt, ms }, shown);

    // 5. Keep the answer.
    const kept = entry.role === "check" ? recorded : await keep(visitor, recorded, stored);
    return await carryCookies(visitor, host.state, entry, await amended(visitor, entry, kept, stored), clock.now());
  } finally {
    if (!isFailure(reply)) reply.release?.();
  }
}
