import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { messageOf } from "../../shared/errors.ts";
import { send, withQuery } from "./common/client.ts";
import { Alert } from "./common/parts.tsx";
import { crawlLink, go, keep, kept } from "./common/view.ts";

type Draft = Record<string, string>;

/** It outlives a step to another view, and ends with the browser's tab. */
const DRAFT = "draft";

const CHECKS = {
  images: "Save images",
  assets: "Save styles, scripts and media",
  sitemaps: "Read sitemaps",
  external: "Check external links",
  anchors: "Check anchors",
};

/** No URL starts with a brace, or has a space or the line's end after its first colon. */
const isSpec = (text = ""): boolean => /^\s*(?:\{|seeds\s*:|["']?[\w$]+["']?\s*:(?:\s|$))/m.test(text);

/** A pasted spec goes to the server as it is, since parsing it here would round its big integers. */
function requestOf(draft: Draft): RequestInit {
  const { seeds = "", scope } = draft;
  // JSON is YAML too, and that reader names the line of a mistake.
  if (isSpec(seeds)) return { headers: { "content-type": "application/yaml" }, body: seeds };
  const figure = (name: string): number | undefined => (draft[name] ? Number(draft[name]) : undefined);
  const spec = {
    seeds: seeds.trim().split(/\s*\n\s*|[,;]?\s+(?=https?:\/\/)/i),
    ...Object.fromEntries(["depth", "maxPages", "delay"].map((name) => [name, figure(name)])),
    ...Object.fromEntries(Object.keys(CHECKS).map((name) => [name, draft[name] ? true : undefined])),
    scope,
    external: draft.external && "check",
  };
  return { headers: { "content-type": "application/json" }, body: JSON.stringify(spec) };
}

export function StartForm(): VNode {
  const [error, setError] = useState<string>();
  const [busy, setBusy] = useState(false);
  const [draft, setDraft] = useState<Draft>(() => JSON.parse(sessionStorage[DRAFT] ?? "null") ?? kept().draft ?? {});
  const pasted = isSpec(draft.seeds);
  const field = (name: string): { name: string; value: string } => ({ name, value: draft[name] ?? "" });

  function note({ name, type, value, checked }: HTMLInputElement): void {
    const { [name]: _, ...others } = draft;
    const changed = type === "checkbox" && !checked ? others : { ...others, [name]: value };
    setDraft(changed);
    sessionStorage[DRAFT] = JSON.stringify(changed);
  }

  async function start(): Promise<void> {
    if (busy) return;
    setBusy(true);
    try {
      const reply = await send(withQuery("/crawls", { id: draft.id?.trim() }), { method: "POST", ...requestOf(draft) });
      const { id } = await reply.json();
      const exists = `Crawl ${id} exists already, so nothing that it has is fetched again.`;
      // From now on only Back leads to it, and the next new crawl starts from an empty form.
      // A spec may hold a password, which the browser's history would keep after the crawl is deleted.
      keep({ draft: pasted ? undefined : draft });
      sessionStorage.removeItem(DRAFT);
      go(crawlLink(id), { notice: reply.headers.has("orbweaver-existed") ? exists : undefined });
    } catch (fault) {
      setError(messageOf(fault));
    }
    setBusy(false);
  }

  return (
    <form
      class="card start"
      onSubmit={(event) => {
        event.preventDefault();
        start();
      }}
      onInput={(event) => note(event.target as HTMLInputElement)}
    >
      <h1>New crawl</h1>
      <label>
        URLs, one a line, or a whole spec in YAML or JSON
        <textarea
          {...field("seeds")}
          rows={pasted ? 14 : 4}
          required
          autocomplete="off"
          spellcheck={false}
          placeholder="https://example.com/docs/"
        />
      </label>
      <label>
        Id <input {...field("id")} placeholder={pasted ? "The spec's own, or made up for you" : "Made up for you"} />
      </label>
      <fieldset disabled={pasted} aria-label="Settings">
        <label>
          Depth <input {...field("depth")} type="number" min={0} placeholder="no limit" />
        </label>
        <label>
          Most pages <input {...field("maxPages")} type="number" min={1} placeholder="10000" />
        </label>
        <label>
          Seconds between requests <input {...field("delay")} type="number" min={0} step="any" placeholder="0" />
        </label>
        <label>
          Scope
          <select name="scope" value={draft.scope ?? "host"}>
            <option value="host">The seed's host</option>
            <option value="prefix">The seed's folder</option>
            <option value="domain">The seed's domain</option>
            <option value="any">Anywhere</option>
          </select>
        </label>
        <div class="checks">
          {Object.entries(CHECKS).map(([name, label]) => (
            <label key={name}>
              <input name={name} type="checkbox" checked={name in draft} /> {label}
            </label>
          ))}
        </div>
      </fieldset>
      <Alert text={error} />
      <button type="submit" class="primary" aria-disabled={busy}>
        Start crawl
      </button>
    </form>
  );
}
