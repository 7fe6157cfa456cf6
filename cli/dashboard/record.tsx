import type { VNode } from "preact";
import { useState } from "preact/hooks";
import type { PageRecord } from "../../shared/crawl/stored/model.ts";
import { legible } from "../../shared/web/legible.ts";
import { bodyPath, crawlPath, type List, recordQuery, withQuery } from "./common/client.ts";
import { isPickable } from "./common/format.ts";
import { useAnswer, useSigned } from "./common/hooks.ts";
import { Alert, Badge, Dialog, Download, Fold } from "./common/parts.tsx";
import { kept, linkWith } from "./common/view.ts";

interface Props {
  id: string;
  page: PageRecord;
}

const URL_FIELDS = ["url", "parent", "location"];

const REASONS = new Map([
  ["timeout", "The whole answer did not come within the timeout."],
  ["network", "The connection failed."],
  ["tls", "The secure connection could not be set up."],
  ["proxy", "The proxy failed."],
  ["bad-response", "The answer could not be read."],
  ["too-large", "The body is larger than maxBodyBytes."],
  ["robots", "The site's robots.txt does not allow it."],
  ["private-address", "The host has a private address."],
]);

function why({ outcome, status, reason, detail }: PageRecord): string | undefined {
  if (outcome === "http-error") return `The server answered with the status ${status}.`;
  if (!reason) return undefined;
  return [REASONS.get(reason) ?? `Reason: ${reason}.`, detail && `(${detail})`].filter(Boolean).join(" ");
}

function Markdown({ id, page }: Props): VNode {
  const { value, error } = useAnswer<List<{ markdown: string; error?: string }>>(
    withQuery(crawlPath(id, "/markdown"), recordQuery(page)),
  );
  if (error || value?.detail) return <Alert text={error ?? value?.detail} />;
  const row = value?.data[0];
  const nothing = row?.error ? `This document is ${row.error}` : "This page gives no text.";
  return <pre>{value ? row?.markdown || nothing : "Loading…"}</pre>;
}

/** A record does not tell whether its page has one, so it takes no room until it has loaded. */
function Screenshot({ id, page }: Props): VNode {
  const [loaded, setLoaded] = useState(false);
  return (
    <details open hidden={!loaded}>
      <summary>Screenshot</summary>
      <img
        src={useSigned(bodyPath(id, page, "screenshot"))}
        alt="The page as the browser drew it"
        onLoad={() => setLoaded(true)}
      />
    </details>
  );
}

export function RecordDialog({ id, page }: Props): VNode {
  return (
    <Dialog title="Page record" badge={<Badge kind={page.outcome} />} onClose={() => kept().record && history.back()}>
      <Alert text={why(page)} />
      <dl class="fields">
        {Object.entries(page).map(([name, value]) => (
          <div key={name}>
            <dt>{name}</dt>
            <dd>{URL_FIELDS.includes(name) ? legible(String(value)) : String(value)}</dd>
          </div>
        ))}
      </dl>
      <footer>
        {isPickable(page) && <a href={linkWith({ tab: "pick", page: page.url })}>Pick values on it</a>}
        {page.sha256 && <Download path={bodyPath(id, page)}>Download the body</Download>}
        {page.rendered && <Download path={bodyPath(id, page, "rendered")}>Download the DOM</Download>}
        {!page.method && <a href={linkWith({ tab: "links", to: page.url })}>Links to it</a>}
        {/^https?:/.test(page.url) && !page.method && (
          <a href={page.url} target="_blank" rel="noreferrer">
            Visit the live page
          </a>
        )}
      </footer>
      {page.sha256 && !page.contentType?.startsWith("image/") && (
        <Fold title="Markdown">
          <Markdown id={id} page={page} />
        </Fold>
      )}
      {page.rendered && <Screenshot id={id} page={page} />}
    </Dialog>
  );
}
