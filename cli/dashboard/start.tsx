import type { VNode } from "preact";
import { useState } from "preact/hooks";
import type { Status } from "../../shared/crawl/stored/model.ts";
import { messageOf } from "../../shared/errors.ts";
import { call } from "./client.ts";
import { crawlLink } from "./crawl.tsx";
import { Alert } from "./parts.tsx";

/** A pasted spec goes to the server as it is, since parsing it here would round its big integers. */
function specOf(form: FormData): string {
  const text = (name: string): string => String(form.get(name) ?? "").trim();
  if (text("seeds").startsWith("{")) return text("seeds");
  const figure = (name: string): number | undefined => (text(name) ? Number(text(name)) : undefined);
  return JSON.stringify({
    seeds: text("seeds").split(/\s+/),
    id: text("id") || undefined,
    depth: figure("depth"),
    maxPages: figure("maxPages"),
    delay: figure("delay"),
    scope: text("scope"),
    images: form.has("images"),
    sitemaps: form.has("sitemaps"),
    external: form.has("external") ? "check" : "ignore",
  });
}

export function StartForm(): VNode {
  const [error, setError] = useState<string>();
  const [busy, setBusy] = useState(false);
  const [pasted, setPasted] = useState(false);

  async function start(form: HTMLFormElement): Promise<void> {
    if (busy) return;
    setBusy(true);
    try {
      const headers = { "content-type": "application/json" };
      const status = await call<Status>("/crawls", { method: "POST", headers, body: specOf(new FormData(form)) });
      location.hash = crawlLink(status.id);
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
        start(event.currentTarget);
      }}
    >
      <h1>New crawl</h1>
      <label>
        URLs, one a line, or a whole spec in JSON
        <textarea
          name="seeds"
          rows={pasted ? 14 : 4}
          required
          spellcheck={false}
          placeholder="https://example.com/docs/"
          onInput={(event) => setPasted(event.currentTarget.value.trimStart().startsWith("{"))}
        />
      </label>
      <fieldset disabled={pasted} aria-label="Settings">
        <label>
          Id <input name="id" placeholder="Made up for you" />
        </label>
        <label>
          Depth <input name="depth" type="number" min={0} placeholder="5" />
        </label>
        <label>
          Most pages <input name="maxPages" type="number" min={1} placeholder="10000" />
        </label>
        <label>
          Seconds between requests <input name="delay" type="number" min={0} step="any" placeholder="0" />
        </label>
        <label>
          Scope
          <select name="scope">
            <option value="host">The seed's host</option>
            <option value="prefix">The seed's folder</option>
            <option value="domain">The seed's domain</option>
            <option value="any">Anywhere</option>
          </select>
        </label>
        <div class="checks">
          <label>
            <input name="images" type="checkbox" /> Save images
          </label>
          <label>
            <input name="sitemaps" type="checkbox" /> Read sitemaps
          </label>
          <label>
            <input name="external" type="checkbox" /> Check external links
          </label>
        </div>
      </fieldset>
      <Alert text={error} />
      <button type="submit" class="primary" aria-disabled={busy}>
        Start crawl
      </button>
    </form>
  );
}
