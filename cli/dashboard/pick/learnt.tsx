import type { VNode } from "preact";
import { useEffect, useState } from "preact/hooks";
import { messageOf } from "../../../shared/errors.ts";
import { crawlPath, post, save } from "../common/client.ts";
import { useSettled } from "../common/hooks.ts";
import { Alert, Button, Fold } from "../common/parts.tsx";
import { editAsNew } from "../start/again.ts";
import { ItemTable } from "../tabs/items.tsx";

/** Learning reads up to a hundred pages, so it waits for more than a pause in typing. */
const SETTLE_MS = 600;

interface Answer {
  yaml?: string;
  /** `yaml` with the crawl's login, which a new crawl needs and the table does not. */
  reusable?: string;
  lacksRequests?: boolean;
  notes?: string[];
  error?: string;
}

const learn = async (id: string, examples: object[]): Promise<Answer> =>
  (await post(crawlPath(id, "/learn"), { examples, reusable: true })).json();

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
  const { yaml, reusable: whole = "", lacksRequests, notes, error } = answer;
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
