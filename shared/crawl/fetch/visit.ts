// One request for one entry, as a row of stages. A new feature is one more stage, in a file of its own.

import { addConditions, type Earlier, markChange, storedAnswer } from "../../features/compare/since.ts";
import { askAsMember, markRefused } from "../../features/session/stages.ts";
import { isChallenge } from "../../web/blocked.ts";
import type { Answer, Failure } from "../../web/types.ts";
import type { Requester } from "../rules/request.ts";
import { isFailure } from "../rules/retries.ts";
import type { FetchEntry, Recorded } from "../stored/model.ts";
import { readResponse } from "../stored/pack.ts";
import { unseal } from "../stored/seal.ts";
import { unlessDamaged } from "../stored/stash.ts";
import { ask } from "./ask.ts";
import { readBody } from "./body.ts";
import { broughtBy, carryCookies } from "./cookies.ts";
import { keepingGaps } from "./gap.ts";
import { hiderFor } from "./hide.ts";
import type { Host } from "./host.ts";
import { anotherTry } from "./judge.ts";
import { keep } from "./keep.ts";
import { type Again, answered, type Findings, isOk, refusalOf, refused, type Visit } from "./record.ts";
import { readRedirect } from "./redirect.ts";
import { readChecked, readVerdict } from "./verdict.ts";
import type { Visitor } from "./visitor.ts";
import { findApology } from "./wrong-file.ts";

export interface VisitOptions {
  requester: Requester;
  signal: AbortSignal;
  earlier?: Earlier;
  /** The record of the same request for another item, whose answer saves asking. */
  first?: Recorded;
}

async function read(
  visitor: Visitor,
  entry: FetchEntry,
  answer: Answer,
  host: Host,
  signal: AbortSignal,
): Promise<Findings | undefined> {
  const renders = visitor.spec.render !== undefined;
  // A browser may pass a challenge that comes with 202.
  if (!isOk(answer) || (!renders && isChallenge(answer)))
    return { ...readVerdict(visitor.spec, answer), ...readRedirect(entry, answer, visitor.dropParams, renders) };
  if (entry.role === "check") return readChecked(visitor.spec, entry, answer);
  const apology = findApology(entry, answer);
  if (apology || !renders || (entry.role !== "page" && entry.role !== "seed"))
    return apology ?? readBody(visitor, entry, answer, signal);
  return (await import("../../features/render/stage.ts")).readOrRender(visitor, host, entry, answer, signal);
}

/** The entry as its site knows it. A stored URL shows no secret. */
async function withRealUrl(visitor: Visitor, { urlSecrets }: Requester, entry: FetchEntry): Promise<FetchEntry> {
  const url = (entry.sealedUrl && (await unseal<string>(visitor, entry.sealedUrl))) || entry.url;
  return { ...entry, url: urlSecrets?.fill(url) ?? url };
}

/** The caller holds a slot at the host's gate. */
export async function visit(
  visitor: Visitor,
  host: Host,
  entry: FetchEntry,
  { requester, signal, earlier, first }: VisitOptions,
): Promise<Visit | Again> {
  const { clock, blobs } = visitor.ports;
  // 1. Ask.
  const real = entry.sealedUrl || requester.urlSecrets ? await withRealUrl(visitor, requester, entry) : entry;
  const request = { ...requester(real), signal };
  const brought = entry.chain && (await broughtBy(visitor, entry));
  const conditional = addConditions(request, entry, earlier);
  let askedAt = clock.now();
  const onSend = (): void => {
    askedAt = clock.now();
  };
  const asker = visitor.session || visitor.hooks ? keepingGaps(visitor, host, signal, onSend) : visitor;
  const known = first?.body && (await unlessDamaged(readResponse(blobs, first.body)));
  const member = known
    ? undefined
    : visitor.session && (await askAsMember(asker, await visitor.session(), host, request));
  const reply: Answer | Failure = known ?? member?.reply ?? (await ask(asker, host, request, brought));
  const ms = clock.now() - askedAt;
  try {
    // 2. Judge the reply.
    const again = !known && anotherTry(visitor, host, entry, { reply, askedAt });
    if (again) return again;
    if (isFailure(reply)) {
      const hider = await hiderFor(visitor, requester, host, entry.url);
      const refusal = refusalOf({ ...reply, detail: hider?.message(reply.detail) ?? reply.detail });
      return markChange(refused(entry, refusal, refusal.outcome === "failed" ? askedAt : undefined), earlier);
    }
    const answer = conditional && reply.status === 304 ? await storedAnswer(blobs, conditional, reply) : reply;
    if (!answer) return { again: { ...entry, fresh: true } };

    // 3. Read the answer.
    const found = await read(visitor, real, answer, host, signal);
    // Its rules or hooks were given up, which is no fault of the page.
    if (signal.aborted && found?.retryable) return { again: entry };
    const findings = member?.refused ? markRefused(entry.url, found, isOk(answer)) : found;

    // 4. Make its record, without the secrets.
    const hider = await hiderFor(visitor, requester, host, entry.url);
    const stored = hider?.answer(answer) ?? answer;
    if (findings && answer === reply && !known) hider?.escapeLinks(findings);
    const shown = hider && findings ? await hider.findings(findings, answer.headers, entry, real.url) : findings;
    const recorded = answered(entry, stored, { status: reply.status, askedAt, ms }, shown);

    // 5. Keep the answer, and 6. compare it with the earlier crawl's.
    const kept = entry.role === "check" ? recorded : await keep(visitor, recorded, stored);
    const marked = markChange(kept, earlier);
    const compared = earlier?.record
      ? await (await import("../../features/compare/compare.ts")).compareContent(visitor, marked, stored, earlier)
      : marked;
    return await carryCookies(visitor, host.state, entry, compared, clock.now());
  } finally {
    if (!isFailure(reply)) reply.release?.();
  }
}
