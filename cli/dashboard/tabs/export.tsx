import { stringify } from "lossless-json";
import type { VNode } from "preact";
import { crawlPath, withQuery } from "../common/client.ts";
import { useAnswer } from "../common/hooks.ts";
import { Alert, Download, type TabProps } from "../common/parts.tsx";

const TABLES = { pages: "Pages", items: "Items", links: "Links", markdown: "Markdown" };
const FORMATS = { csv: "CSV", jsonl: "JSON Lines", json: "JSON" };
const OTHERS = [
  ["Report", "/report", "HTML"],
  ["Mirror", "/export/mirror", "ZIP"],
  ["Files", "/export/files", "ZIP"],
  ["WARC", "/export/warc", "ZIP"],
] as const;

export const Downloads = ({ id, what, title = "Download" }: { id: string; what: string; title?: string }): VNode => (
  <p class="downloads">
    <b>{title}</b>
    {Object.entries(FORMATS).map(([format, name]) => (
      <Download
        key={format}
        path={withQuery(crawlPath(id, `/export/${what}`), { format })}
        label={`Download the ${what} as ${name}`}
      >
        {name}
      </Download>
    ))}
  </p>
);

export function Export({ id }: TabProps): VNode {
  return (
    <div class="sheet">
      {Object.entries(TABLES).map(([what, title]) => (
        <Downloads key={what} id={id} what={what} title={title} />
      ))}
      {OTHERS.map(([title, route, type]) => (
        <p key={title} class="downloads">
          <b>{title}</b>
          <Download path={crawlPath(id, route)} label={`Download the ${title.toLowerCase()} as ${type}`}>
            {type}
          </Download>
        </p>
      ))}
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
