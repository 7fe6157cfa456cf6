import type { InputHTMLAttributes, VNode } from "preact";
import { useState } from "preact/hooks";
import { counted } from "../../../shared/words.ts";
import { post, withQuery } from "../common/client.ts";
import { useAction } from "../common/hooks.ts";
import { Alert, Form } from "../common/parts.tsx";
import { crawlLink, go } from "../common/view.ts";
import { CHECKS, type Draft, held, isSpec, requestOf, secretNames, urlsIn } from "./draft.ts";
import { Editor } from "./editor.tsx";

const SCOPES = { host: "The seed's host", prefix: "The seed's folder", domain: "The seed's domain", any: "Anywhere" };
const RENDERING = { auto: "Pages that need it", always: "Every page" };

// Nothing of a draft is stored, so the browser asks before it is lost.
addEventListener("beforeunload", (event) => isSpec(held.draft.text) && event.preventDefault());

export function StartForm(): VNode {
  const [draft, setDraft] = useState(held.draft);
  const [isOpen] = useState(draft.loginUrl !== undefined);
  const { busy, error, run } = useAction();
  const [pasted, names] = [isSpec(draft.text), secretNames(draft.text)];
  const unset = (usual: string): string => (pasted ? "As in the spec" : usual);
  const logsIn = [draft.loginUrl, draft.user, draft.password].some(Boolean);

  function hold(now: Draft): void {
    held.draft = now;
    setDraft(now);
  }
  const note = ({ name, type, value, checked }: HTMLInputElement): void =>
    hold({ ...held.draft, [name]: (type === "checkbox" && !checked) || !value ? undefined : value });

  async function start(): Promise<void> {
    const path = withQuery("/crawls", { id: draft.id?.trim() });
    const reply = await post(path, requestOf(draft), "application/vnd.orbweaver.draft+json");
    const { id } = await reply.json();
    held.draft = {};
    const exists = `Crawl ${id} exists already, so this is that crawl and not a new one.`;
    go(crawlLink(id), { notice: reply.headers.has("orbweaver-existed") ? exists : undefined });
  }

  const field = (label: string, name: string, more: InputHTMLAttributes & { type?: "number" | "password" }): VNode => (
    <label key={name}>
      {label} <input name={name} value={draft[name] ?? ""} autocomplete="off" {...more} />
    </label>
  );
  const choice = (label: string, name: string, usual: string, options: Record<string, string>): VNode => (
    <label>
      {label}
      <select name={name} value={draft[name] ?? ""}>
        {Object.entries({ "": unset(usual), ...options }).map(([value, text]) => (
          <option key={value} value={value} hidden={value !== "" && text === unset(usual)}>
            {text}
          </option>
        ))}
      </select>
    </label>
  );

  return (
    <Form class="card start" onSubmit={() => run(start)} onInput={note}>
      <h1>New crawl</h1>
      <Alert text={draft.notice} kind="notice" />
      <div class="stack">
        <label for="text">URLs, one a line, or a whole spec in YAML or JSON</label>
        <Editor text={draft.text} />
        {draft.text && (
          <small>{pasted ? "Read as a spec." : `Read as ${counted(urlsIn(draft.text).length, "URL")}.`}</small>
        )}
      </div>
      {names.length > 0 && (
        <fieldset>
          <legend>
            Secrets <small>They are sent with the crawl, and not kept in this browser.</small>
          </legend>
          {names.map((name) => field(name, `$${name}`, { type: "password" }))}
        </fieldset>
      )}
      <details open={isOpen}>
        <summary>Log in first{logsIn && ` at ${draft.loginUrl ?? "…"}`}</summary>
        <fieldset aria-label="Login">
          {field("Page with the login form", "loginUrl", {
            required: logsIn,
            placeholder: "https://example.com/login",
          })}
          {field("User name", "user", { required: logsIn })}
          {field("Password", "password", { type: "password", required: logsIn })}
          {field("Name of the form's user field", "userField", { placeholder: "username" })}
          {field("Name of its password field", "passwordField", { placeholder: "password" })}
        </fieldset>
      </details>
      <fieldset>
        <legend>Settings {pasted && <small>What you set here takes the place of the spec's own key.</small>}</legend>
        {field("Id", "id", { placeholder: unset("Made up for you") })}
        {field("Label", "label", { placeholder: unset("Names a series") })}
        {choice("Scope", "scope", SCOPES.host, SCOPES)}
        {field("Depth (1 is the seeds alone)", "depth", { type: "number", min: 1, placeholder: unset("No limit") })}
        {field("Most pages", "maxPages", { type: "number", min: 1, placeholder: unset("10000") })}
        {field("Seconds between requests", "delay", { type: "number", min: 0, step: "any", placeholder: unset("0") })}
        {choice("Render in a browser", "render", "No page", RENDERING)}
        <div class="checks">
          {Object.entries(CHECKS).map(([name, label]) => (
            <label key={name}>
              <input name={name} type="checkbox" checked={draft[name] !== undefined} /> {label}
            </label>
          ))}
        </div>
      </fieldset>
      <Alert text={pasted ? error : error?.replace(/^line \d+: /gm, "")} />
      <div class="submit">
        <button type="submit" class="primary" aria-disabled={busy}>
          Start crawl
        </button>
        <button type="button" onClick={() => hold({})}>
          Clear
        </button>
      </div>
    </Form>
  );
}
