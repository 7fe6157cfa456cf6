// A site may replace a cookie or a token as it is used, and then refuses the old one. So a repeat starts from the latest.
import { isGood } from "../../crawl/read/series.ts";
import { eachCrawl } from "../../crawl/read/status.ts";
import type { Run } from "../../crawl/run.ts";
import { readDefinition } from "../../crawl/stored/definition.ts";
import { type Crawl, FORMAT } from "../../crawl/stored/model.ts";
import type { Ports } from "../../crawl/stored/ports.ts";
import { unlessDamaged } from "../../crawl/stored/stash.ts";
import { isLive } from "../../web/cookies.ts";
import type { Jars } from "./login/jars.ts";
import { readSession, type StoredSession } from "./vault.ts";

const MAX_LISTED = 1000;
const MAX_OPENED = 50;

/** What the user gave, with the hash that a stored session has of it. */
interface Given {
  hash: string;
  jars: Jars;
  pasted?: string;
}

/** The crawls that have come of a repeated one, newest first. A bad night is among them, and has used the cookies too. */
async function repeatsOf(ports: Ports, repeated: string, own: Crawl): Promise<Crawl[]> {
  const since: Crawl[] = [];
  let listed = 0;
  for await (const crawl of eachCrawl(ports)) {
    if (crawl.run === repeated || ++listed > MAX_LISTED || since.length === MAX_OPENED) break;
    if (crawl.label === own.label && crawl.run !== own.run && crawl.v <= FORMAT) since.unshift(crawl);
  }
  const kin = new Set<string | undefined>([repeated]);
  for (const { run } of since)
    if (kin.has((await unlessDamaged(readDefinition(ports.blobs, run)))?.repeats)) kin.add(run);
  return since.filter(({ run }) => kin.has(run)).reverse();
}

async function latestSession({ ports, id }: Run, hash: string): Promise<StoredSession | undefined> {
  const { crawl: own, repeats } = await readDefinition(ports.blobs, id);
  if (!repeats) return undefined;
  async function sessionOf(run: string): Promise<StoredSession | undefined> {
    const { stored } = await readSession(ports.blobs, run);
    return stored?.given === hash && !stored.failure ? stored : undefined;
  }
  for (const crawl of await repeatsOf(ports, repeats, own)) {
    const session = await sessionOf(crawl.run);
    // A site in trouble may have put a guest's cookie in the place of one that still works.
    if (session && (!session.unconfirmed || (await isGood(ports, crawl)))) return session;
  }
  return sessionOf(repeats);
}

/** Only cookies with a name that the user gave are taken on, so that no night depends on what another has looked at. */
export async function inherited(run: Run, { hash, jars, pasted = "" }: Given): Promise<Partial<StoredSession>> {
  const session = await latestSession(run, hash);
  if (!session) return {};
  const pastedNames = pasted.split(";").map((pair) => pair.split("=", 1)[0]?.trim());
  const renewed = session.jars.map(([site, cookies]): StoredSession["jars"][number] => {
    const given = jars.get(site) ?? [];
    const names = new Set([...pastedNames, ...given.map(({ name }) => name)]);
    const live = cookies.filter((cookie) => names.has(cookie.name) && isLive(cookie, run.ports.clock.now()));
    // The site may have moved a cookie to another path or domain, and removed the old one.
    const others = given.filter(({ name }) => !live.some((cookie) => cookie.name === name));
    return [site, [...others, ...live]];
  });
  return { jars: renewed.filter(([, cookies]) => cookies.length), storage: session.storage };
}
