import { parse } from "lossless-json";
import type { VNode } from "preact";
import { useRef } from "preact/hooks";
import type { CrawlStatus } from "../../shared/api/schemas.ts";
import type { Spec } from "../../shared/spec/types.ts";
import { crawlPath, post } from "./common/client.ts";
import { address } from "./common/format.ts";
import { useAction, useAnswer } from "./common/hooks.ts";
import { Alert, Button, Dialog, Form } from "./common/parts.tsx";
import { editAsNew, specText } from "./start/again.ts";

interface Props {
  id: string;
  onChange(now: CrawlStatus): void;
  onClose(): void;
}

/** What is better seen while it is typed. Any other value is hidden. */
const PLAIN = /^(?!.*(?:pass|pw|pin|secret|token|key)).*(?:user|mail|name|log|login)\W*$/i;

function jsonOf(text = ""): unknown {
  try {
    return parse(text);
  } catch {
    throw new Error("That is not valid JSON.");
  }
}

/** Asks for what makes the crawl's session. A stored spec has the names of a form's fields, and none of a JSON body's. */
export function LoginDialog({ id, onChange, onClose }: Props): VNode {
  const { value: spec, error: unread } = useAnswer<Spec>(crawlPath(id, "/spec"));
  const { busy, error, run } = useAction();
  const values = useRef<Record<string, string>>({}).current;
  const { login, cookies, headers } = spec ?? {};
  const named = login ? login.form : cookies ? undefined : headers;

  async function logIn(): Promise<void> {
    const fields = Object.fromEntries(Object.keys(named ?? {}).map((name) => [name, values[name] ?? ""]));
    const given = named
      ? { [login ? "form" : "headers"]: fields }
      : { [login ? "json" : "cookies"]: jsonOf(values.json) };
    onChange(await (await post(crawlPath(id, "/login"), given)).json());
    onClose();
  }

  return (
    <Dialog title="Log in again" onClose={onClose}>
      <Alert text={unread} />
      {spec && (
        <Form class="start" onSubmit={() => run(logIn)} onInput={({ name, value }) => (values[name] = value)}>
          <p>The crawl goes on with these values{login && `, which go to ${address(login.url)}`}.</p>
          {Object.keys(named ?? {}).map((name) => (
            <label key={name}>
              {name}{" "}
              <input name={name} {...(PLAIN.test(name) ? { type: "text" } : { type: "password" })} autocomplete="off" />
            </label>
          ))}
          {!named && (
            <label>
              {login ? "The body to post, in JSON" : "The browser's cookies, as a list in JSON"}
              <textarea name="json" rows={5} required autocomplete="off" spellcheck={false} />
            </label>
          )}
          <Alert text={error} />
          <div class="submit">
            <button type="submit" class="primary" aria-disabled={busy}>
              Log in and go on
            </button>
            <Button action={async () => editAsNew(id, await specText(id))}>Change the spec…</Button>
          </div>
        </Form>
      )}
    </Dialog>
  );
}
