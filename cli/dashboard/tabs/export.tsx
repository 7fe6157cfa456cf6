import { stringify } from "lossless-json";
import type { VNode } from "preact";
import { crawlPath, withQuery } from "../client.ts";
import { useAnswer } from "../hooks.ts";
import { Alert, type TabProps } from "../parts.tsx";

const TABLES = { pages: "Pages", items: "Items", links: "Links", markdown: "Markdown" };
const FORMATS = { csv: "CSV", jsonl: "JSON Lines", json: "JSON" };
const ON_DISK = { mirror: "copy", files: "files", warc: "site.warc.gz" };

export const Downloads = ({ id, what, title = "Download" }: { id: string; what: string; title?: string }): VNode => (
  <p class="downloads">
    <b>{title}</b>
    {Object.entries(FORMATS).map(([format, name]) => (
      <a
        key={format}
        href={withQuery(crawlPath(id, `/export/${what}`), { format })}
        aria-label={`Download the ${what} as ${name}`}
      >
        {name}
      </a>
    ))}
  </p>
);

export function Export({ id }: TabProps): VNode {
  const commands = Object.entries(ON_DISK).map(([what, to]) => `orbweaver export ${what} --crawl ${id} --to ${to}`);
  return (
    <div class="sheet">
      {Object.entries(TABLES).map(([what, title]) => (
        <Downloads key={what} id={id} what={what} title={title} />
      ))}
      <p class="downloads">
        <b>Report</b>
        <a href={crawlPath(id, "/report")} aria-label="Download the report as HTML">
          HTML
        </a>
      </p>
      <p>
        A mirror, the saved files and an archive are written to disk by these commands. Add the <code>--data</code> or{" "}
        <code>--stack</code> that this server has.
      </p>
      <pre>{commands.join("\n")}</pre>
    </div>
  );
}

export function Spec({ id }: TabProps): VNode {
  const { value, error } = useAnswer<object>(crawlPath(id, "/spec"));
  return (
    <div class="sheet">
      <Alert text={error} />
      <p>With its defaults filled in, and without its secrets.</p>
      {value && <pre>{stringify(value, null, 2)}</pre>}
    </div>
  );
}
