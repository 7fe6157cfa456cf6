import type { VNode } from "preact";
import { crawlPath, withQuery } from "../common/client.ts";
import { useAnswer } from "../common/hooks.ts";
import type { TabProps } from "../common/lists.tsx";
import { Alert, Button, Download } from "../common/parts.tsx";
import { editAsNew } from "../start/again.ts";

const TABLES = { pages: "Pages", items: "Items", links: "Links", markdown: "Markdown" };
const FORMATS = { csv: "CSV", jsonl: "JSON Lines", json: "JSON" };
const OTHERS = [
  ["Report", "/report", "HTML"],
  ["Mirror", "/export/mirror", "ZIP"],
  ["Files", "/export/files", "ZIP"],
  ["WARC", "/export/warc", "ZIP"],
] as const;

export const Downloads = ({
  id,
  what,
  spec,
  title = "Download",
}: {
  id: string;
  what: string;
  spec?: string;
  title?: string;
}): VNode => (
  <p class="downloads">
    <b>{title}</b>
    {Object.entries(FORMATS).map(([format, name]) => (
      <Download
        key={format}
        path={withQuery(crawlPath(id, `/export/${what}`), { format, spec })}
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
  const { value, error } = useAnswer<string>(crawlPath(id, "/spec.yaml"));
  return (
    <div class="sheet">
      <Alert text={error} />
      <div class="heading">
        <p>Without its id and its defaults. A name stands for each secret, and a new crawl asks for its value.</p>
        {value && <Button action={async () => editAsNew(id, value)}>Edit as a new crawl…</Button>}
      </div>
      {value && <pre>{value}</pre>}
    </div>
  );
}
