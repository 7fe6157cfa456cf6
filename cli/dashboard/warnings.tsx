import type { VNode } from "preact";
import type { CrawlStatus } from "../../shared/api/schemas.ts";
import { type Fix, fixText } from "../../shared/spec/fix.ts";
import { crawlPath, readText, withQuery } from "./common/client.ts";
import { Alert, Button } from "./common/parts.tsx";
import { editAsNew, runAgain, specText } from "./start/again.ts";
import { loginFieldsIn } from "./start/draft.ts";

/** A seed or a login decides who gets the secrets, so the user sees that change in the form and gives them anew. */
async function apply(id: string, fix: Fix): Promise<void> {
  const { seeds = [], login } = fix;
  if (!seeds.length && !login) return runAgain(id, fix);
  const text = (await specText(id)).replace(/^seeds:\n( *)/m, (head, indent) =>
    [head, ...seeds.map((seed) => `- ${JSON.stringify(seed)}\n${indent}`)].join(""),
  );
  const page = login && (await readText(withQuery(crawlPath(id, "/body"), login)).catch(() => ""));
  editAsNew(id, text, login && { loginUrl: login.url, ...loginFieldsIn(page ?? "") });
}

function labelOf(fix: Fix): string {
  if (fix.login) return "Crawl again with a login…";
  if (fix.seeds) return "Crawl again with that seed…";
  return `Crawl again with ${fix.render ? "rendering" : fixText(fix)}`;
}

/** Names the button or the tab where the remedy names the command that does the same. */
const remedyOf = ({ code, remedy }: { code: string; remedy: string }): string =>
  code === "login-failed"
    ? "“Log in again” takes other values, or leads to the spec."
    : remedy
        .replace(/\b([Rr])un (?=`orbweaver retry)/, (_, first) => (first === "R" ? "Press " : "press "))
        .replace(/`orbweaver retry[^`]*`/, "“Retry failures”")
        .replace("`orbweaver export pages`", "The tab “Pages”")
        .replace("`orbweaver export links`", "The tab “Broken links”");

export const Warnings = ({ status: { id, state, warnings } }: { status: CrawlStatus }): VNode => (
  <>
    {warnings.map(({ message, fix, ...advice }) => (
      <Alert key={message} text={`${message} ${remedyOf(advice)}`} kind="warning">
        {fix && state !== "running" && <Button action={() => apply(id, fix)}>{labelOf(fix)}</Button>}
      </Alert>
    ))}
  </>
);
