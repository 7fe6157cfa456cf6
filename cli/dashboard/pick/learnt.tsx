import type { VNode } from "preact";
import { useEffect, useState } from "preact/hooks";
import { messageOf } from "../../../shared/errors.ts";
import { crawlPath, post, save } from "../common/client.ts";
import { useSettled } from "../common/hooks.ts";
import { Alert, Button, Fold } from "../common/parts.tsx";
import { editAsNew, specText } from "../start/again.ts";
import { ItemTable } from "../tabs/items.tsx";

/** Learning reads up to a hundred pages, so it waits for more than a pause in typing. */
const SETTLE_MS = 600;

interface Answer {
  yaml?: string;
  /** `yaml` with the crawl's login, which a new crawl needs and the table does not. */
  whole?: string;
  notes?: string[];
  error?: string;
}

/** A learnt spec leaves out the keys that hold secrets, and without them a new crawl would be a guest's. */
async function learn(id: string, examples: object[]): Promise<Answer> {
  const [reply, own] = await Promise.all([post(crawlPath(id, "/learn"), { examples }), specText(id)]);
  const { yaml, notes }: Answer = await reply.json();
  const secret = own.match(/^(?:login|headers|cookies):.*\n(?: .*\n)*/gm) ?? [];
  return { yaml, whole: yaml + secret.join(""), notes: notes?.filter((note) => !note.includes("may be secret")) };
}

/** The table that `learn` makes of the whole crawl from these examples. */
export function Learnt({ id, examples }: { id: string; examples: object[] }): VNode {
  const wanted = JSON.stringify(examples);
  const asked = useSettled(wanted, SETTLE_MS);
  const [answer, setAnswer] = useState<Answer & { asked?: string }>({});
  useEffect(() => {
    let isWanted = true;
    learn(id, JSON.parse(asked))
      .catch((fault) => ({ error: messageOf(fault) }))
      .then((now) => isWanted && setAnswer({ ...now, asked }));
    return () => {
      isWanted = false;
    };
  }, [asked]);
  const { yaml, whole = "", notes, error } = answer;
  // Such a spec would follow every link from this one page, in place of making the crawl's requests.
  const lacksRequests = notes?.some((note) => note.includes("leaves out the crawl's requests"));
  const busy = answer.asked !== wanted;
  return (
    <section class="card results" aria-label="Table" aria-busy={busy} inert={busy}>
      <div class="sheet">
        <div class="heading">
          <h2>{busy ? "Learning…" : "The table of the whole crawl"}</h2>
          {yaml && (
            <div class="actions">
              <Button action={async () => save(new Blob([whole]), `${id}.yaml`)}>Download the spec</Button>
              {!lacksRequests && <Button action={async () => editAsNew(id, whole)}>Crawl with this spec…</Button>}
            </div>
          )}
        </div>
        <Alert text={error} />
        <Alert text={notes?.join("\n")} kind="notice" />
        {yaml && (
          <Fold title="The spec">
            <pre>{whole}</pre>
          </Fold>
        )}
      </div>
      {yaml && <ItemTable key={yaml} id={id} spec={yaml} version="" empty="The spec finds no item." />}
    </section>
  );
}
