import type { VNode } from "preact";
import type { PageRecord } from "../../../shared/crawl/stored/model.ts";
import type { Hit } from "../../../shared/features/index.ts";
import { counted } from "../../../shared/words.ts";
import { call, crawlPath, type List, withQuery } from "../common/client.ts";
import { address } from "../common/format.ts";
import { useAnswer, useSettled } from "../common/hooks.ts";
import { Search, type TabProps } from "../common/lists.tsx";
import { Alert, Button, Outside } from "../common/parts.tsx";
import { openRecord, params } from "../common/view.ts";

const HITS = 30;

function Marked({ text, query }: { text: string; query: string }): VNode {
  // Beside longer words, the short ones are mostly filler.
  const words = query.match(/[\p{L}\p{N}]{4,}/gu) ?? query.match(/[\p{L}\p{N}]+/gu) ?? ["(?!)"];
  const parts = text.split(RegExp(`(?<![\\p{Ll}\\p{Lu}])(${words.join("|")})`, "iu"));
  return <p>{parts.map((part, at) => (at % 2 ? <mark key={at}>{part}</mark> : part))}</p>;
}

async function openStored(id: string, url: string): Promise<void> {
  const [record] = (await call<List<PageRecord>>(withQuery(crawlPath(id, "/pages"), { url }))).data;
  if (!record) throw new Error("The crawl has no record of this page.");
  openRecord(record);
}

function Answer({ id, version, query }: TabProps & { query: string }): VNode {
  const path = withQuery(crawlPath(id, "/search"), { q: query, limit: HITS });
  // While the index is being built, the answer has no `data`.
  const { value, error } = useAnswer<Partial<List<Hit>>>(path, version, ({ data }) => !data);
  const hits = value?.data;
  const count = hits?.length === HITS ? `The best ${HITS} pages` : hits?.length && counted(hits.length, "page");
  const waiting = value ? "The search index is being built…" : "Searching…";
  if (error) return <Alert text={error} />;
  return (
    <div class="sheet">
      <small role="status">{hits ? count || "No page has these words." : waiting}</small>
      <Alert text={value?.notices?.join(" ")} kind="notice" />
      <ol class="hits">
        {hits?.map(({ url, title, headings, snippet }) => (
          <li key={url}>
            <h3>
              <Button class="link" action={() => openStored(id, url)}>
                {[...new Set([title || address(url), ...headings].map((text) => text.replace(/\s+/g, " ")))].join(
                  " › ",
                )}
              </Button>
            </h3>
            <Marked text={snippet} query={query} />
            <small>
              <Outside url={url} />
            </small>
          </li>
        ))}
      </ol>
    </div>
  );
}

export function Hits(props: TabProps): VNode {
  const query = useSettled(params().ask?.trim() ?? "");
  if (props.status.state === "running") return <p class="empty">A crawl can be searched once it has ended.</p>;
  return (
    <>
      <div class="toolbar">
        <Search name="ask" label="Search the text of the pages" />
      </div>
      {query ? (
        <Answer {...props} query={query} />
      ) : (
        <p class="empty">Ask a question, or type a few words. Words in double quotes must stand together.</p>
      )}
    </>
  );
}
