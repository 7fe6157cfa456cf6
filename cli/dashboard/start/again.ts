import type { Fix } from "../../../shared/spec/fix.ts";
import { crawlPath, post, readText } from "../common/client.ts";
import { crawlLink, go } from "../common/view.ts";
import { type Draft, held } from "./draft.ts";

export async function runAgain(id: string, fix: Fix = {}): Promise<void> {
  const reply = await post(crawlPath(id, "/again"), fix);
  go(crawlLink((await reply.json()).id));
}

export const specText = (id: string): Promise<string> => readText(crawlPath(id, "/spec.yaml"));

/** Opens the form with a spec that was made from this crawl's. */
export function editAsNew(id: string, text: string, more: Draft = {}): void {
  const notice = `This spec comes from ${id}. If that had a \`proxy\` or a \`webhookSecret\`, add it again: those are never shown.`;
  held.draft = { text, notice, ...more };
  go("#new");
}
