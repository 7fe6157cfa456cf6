import type { Fix } from "../../../shared/spec/fix.ts";
import { crawlPath, post } from "../common/client.ts";
import { crawlLink, go } from "../common/view.ts";
import { type Draft, held } from "./draft.ts";

export async function runAgain(id: string, fix: Fix = {}): Promise<void> {
  const reply = await post(crawlPath(id, "/again"), fix);
  go(crawlLink((await reply.json()).id));
}

/** Opens the form with a spec that was made from this crawl's. */
export function editAsNew(id: string, text: string, more: Draft = {}): void {
  const notice = `This is the spec of ${id}. If that had a \`proxy\` or a \`webhookSecret\`, add it again: those are never shown.`;
  held.draft = { text, notice, ...more };
  go("#new");
}
