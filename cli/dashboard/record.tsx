import type { VNode } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import type { PageRecord } from "../../shared/crawl/stored/model.ts";
import { bodyPath } from "./client.ts";
import { Badge } from "./parts.tsx";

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

export function RecordDialog({ id, page, onClose }: { id: string; page: PageRecord; onClose(): void }): VNode {
  const dialog = useRef<HTMLDialogElement>(null);
  useLayoutEffect(() => dialog.current?.showModal(), []);
  return (
    <dialog ref={dialog} onClose={onClose} aria-label="Page record">
      <header>
        <h2>Page record</h2>
        <Badge kind={page.outcome} />
        <button type="button" onClick={() => dialog.current?.close()}>
          Close
        </button>
      </header>
      {why(page) && <p class="alert">{why(page)}</p>}
      <dl>
        {Object.entries(page).map(([name, value]) => (
          <div key={name}>
            <dt>{name}</dt>
            <dd>{String(value)}</dd>
          </div>
        ))}
      </dl>
      <footer>
        {page.outcome === "ok" && page.sha256 && <a href={bodyPath(id, page.url)}>Download the body</a>}
        {/^https?:/.test(page.url) && !page.method && (
          <a href={page.url} target="_blank" rel="noreferrer">
            Visit the live page
          </a>
        )}
      </footer>
    </dialog>
  );
}
