import { render, type VNode } from "preact";
import { useEffect, useRef } from "preact/hooks";
import type { CrawlStatus } from "../../shared/api/schemas.ts";
import { LOCKED, OFFLINE } from "./common/client.ts";
import { address, clip, moment, number, stateOf, toneOf } from "./common/format.ts";
import { useOffline, usePaged } from "./common/hooks.ts";
import { Pager } from "./common/lists.tsx";
import { Alert } from "./common/parts.tsx";
import { takeToken } from "./common/token.ts";
import { comeBack, crawlLink, params, replace, useView } from "./common/view.ts";
import { CrawlView } from "./crawl.tsx";
import { StartForm } from "./start/form.tsx";
import { Unlock } from "./unlock.tsx";

const CRAWLS = 10;

function App(): VNode {
  const view = useView();
  const id = view.crawl;
  const starting = "new" in view;
  const crawls = usePaged<CrawlStatus>("/crawls", {}, CRAWLS);
  const isOffline = useOffline();
  const main = useRef<HTMLElement>(null);

  useEffect(() => {
    // The address itself, since the user may have gone on after this was drawn.
    if (params().crawl || "new" in params() || !crawls.rows) return;
    replace(crawls.rows[0] ? crawlLink(crawls.rows[0].id) : "#new");
  }, [id, starting, crawls.rows]);

  // On a narrow screen the list is a strip, which scrolls sideways.
  useEffect(() => {
    const current = document.querySelector<HTMLElement>("aside [aria-current]");
    current?.parentElement?.scrollTo({ left: current.offsetLeft - current.offsetWidth / 2 });
  }, [id, crawls.busy]);

  // As after a page load, the keyboard goes on from the top of what is now shown.
  useEffect(() => {
    document.title = id ? `${id} · Orbweaver` : "Orbweaver";
    main.current?.focus({ preventScroll: true });
    scrollTo(0, 0);
  }, [id, view.page]);

  if (crawls.error === LOCKED) return <Unlock />;
  return (
    <>
      <aside>
        <header>
          <img src="/icon.svg" alt="" width={28} height={28} />
          <b>Orbweaver</b>
          <a class="button primary" href="#new">
            New crawl
          </a>
        </header>
        <nav aria-label="Crawls">
          {crawls.rows?.map((crawl) => (
            <a
              key={crawl.run}
              href={crawlLink(crawl.id)}
              aria-current={crawl.id === id ? "page" : undefined}
              onClick={(event) => comeBack(event, crawl.run)}
            >
              <b>{crawl.id}</b>
              {crawl.site && <span>{clip(address(crawl.site.replace(/^https?:\/\/|\/$/g, "")), 50)}</span>}
              <small class={toneOf(crawl)}>
                {stateOf(crawl)} · {number(crawl.counts.total - crawl.counts.pending)} recorded
              </small>
              <small>
                {crawl.label && `${crawl.label} · `}
                {moment(crawl.startedAt)}
              </small>
            </a>
          ))}
        </nav>
        {(crawls.previous || crawls.next) && <Pager paged={crawls} of="crawls" />}
      </aside>
      <main ref={main} tabIndex={-1}>
        {isOffline && <Alert text={OFFLINE} kind="offline" />}
        {id ? <CrawlView key={id} id={id} /> : <Alert text={crawls.error} />}
        {!id && starting && <StartForm />}
      </main>
    </>
  );
}

takeToken();
addEventListener("popstate", takeToken);
render(<App />, document.body);
