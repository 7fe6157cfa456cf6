import type { VNode } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import type { PageRecord } from "../../../shared/crawl/stored/model.ts";
import { crawlPath, type List, withQuery } from "../common/client.ts";
import { address } from "../common/format.ts";
import { useAction, useAnswer } from "../common/hooks.ts";
import { Alert } from "../common/parts.tsx";
import { keep, kept, linkWith } from "../common/view.ts";
import { Learnt } from "./learnt.tsx";
import { type Stage, showPage, type Value } from "./stage.ts";

const picked = (): Value[] => kept().picks ?? [];
const setPicked = (picks: Value[]): void => keep({ picks });

function add(value: Value): void {
  const names = picked().map(({ name }) => name);
  let name = value.name;
  for (let count = 2; names.includes(name); count++) name = `${value.name}${count}`;
  setPicked([...picked(), { ...value, name }]);
}

function toggle(value: Value): void {
  const same = picked().findIndex((one) => one.at === value.at && one.value === value.value);
  if (same < 0) add(value);
  else setPicked(picked().toSpliced(same, 1));
}

/** A name that comes again belongs to another item. */
function examplesOf(url: string): object[] {
  const rows: Record<string, string>[] = [];
  for (const { name, value } of picked().filter(({ name, value }) => name.trim() && value)) {
    const row = rows.find((one) => !Object.hasOwn(one, name.trim()));
    if (row) row[name.trim()] = value;
    else rows.push({ _url: url, [name.trim()]: value });
  }
  return rows;
}

function Field({ pick, place }: { pick: Value; place: number }): VNode {
  const edit = (key: "name" | "value", label: string): VNode => (
    <input
      aria-label={`${label} ${place + 1}`}
      value={pick[key]}
      onInput={({ currentTarget }) => setPicked(picked().with(place, { ...pick, [key]: currentTarget.value }))}
    />
  );
  return (
    <li>
      {edit("name", "Name of column")}
      {edit("value", "Example of column")}
      <button type="button" aria-label={`Remove ${pick.name}`} onClick={() => setPicked(picked().toSpliced(place, 1))}>
        ×
      </button>
      {pick.link && !picked().some(({ value }) => value === pick.link) && (
        <button type="button" class="link" onClick={() => add({ name: "link", value: pick.link ?? "", at: -1 })}>
          Take its link too
        </button>
      )}
    </li>
  );
}

export function Picker({ id, url }: { id: string; url: string }): VNode {
  const found = useAnswer<List<PageRecord>>(withQuery(crawlPath(id, "/pages"), { url }));
  const page = found.value?.data[0];
  const [stage, setStage] = useState<Stage>();
  const [isStyled, setStyled] = useState(true);
  const { error, run } = useAction();
  const frame = useRef<HTMLIFrameElement>(null);
  const picks = picked();
  useEffect(() => stage?.mark(picks.map(({ at }) => at)), [stage, picks]);
  useEffect(() => stage?.showStyles(isStyled), [stage, isStyled]);
  const show = async (): Promise<void> =>
    setStage(await showPage(frame.current?.contentWindow as Window, id, page as PageRecord, toggle));
  const examples = examplesOf(url);

  return (
    <>
      <Alert text={found.error ?? error ?? (found.value && !page?.charset ? "The crawl has no such HTML page." : "")} />
      <Alert
        text={stage?.framed.length ? "This page only shows others in frames. Open one of them:" : ""}
        kind="notice"
      >
        {stage?.framed.map((framed) => (
          <a key={framed} href={linkWith({ page: framed })}>
            {address(framed)}
          </a>
        ))}
      </Alert>
      <div class="picker">
        <section class="card results" aria-label="Stored page">
          <div class="toolbar">
            <a href={linkWith({ page: undefined })}>← Other pages</a>
            <small>{address(url)}</small>
            <label>
              <input type="checkbox" checked={isStyled} onChange={() => setStyled(!isStyled)} /> Its own styles
            </label>
          </div>
          {page?.charset && (
            <iframe
              ref={frame}
              title="The stored page"
              src="/frame.html"
              sandbox="allow-same-origin"
              onLoad={() => run(show)}
            />
          )}
        </section>
        <section class="card stack" aria-label="Columns">
          <h2>Columns</h2>
          <p class="muted">
            Click the values of one item, such as its name and its price, or select a part of a text. If the table takes
            the wrong ones, pick those of a second item and give them the same names.
          </p>
          <ol>
            {picks.map((pick, place) => (
              <Field key={place} pick={pick} place={place} />
            ))}
          </ol>
          <button type="button" onClick={() => add({ name: "value", value: "", at: -1 })}>
            Type a value
          </button>
          <small>
            No script runs here, and the page has only the styles and images that the crawl saved. Turn its styles off
            to see what it hides.
          </small>
        </section>
      </div>
      {examples.length > 0 && <Learnt id={id} examples={examples} />}
    </>
  );
}
