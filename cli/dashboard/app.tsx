import { render, type VNode } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import type { Status } from "../../shared/crawl/stored/model.ts";
import { CrawlView, crawlLink } from "./crawl.tsx";
import { moment, number } from "./format.ts";
import { usePaged } from "./hooks.ts";
import { Alert, Pager } from "./parts.tsx";
import { StartForm } from "./start.tsx";

const CRAWLS = 10;

function useRoute(): URLSearchParams {
  const [hash, setHash] = useState(location.hash);
  useEffect(() => {
    const update = (): void => setHash(location.hash);
    addEventListener("hashchange", update);
    update();
    return () => removeEventListener("hashchange", update);
  }, []);
  return new URLSearchParams(hash.slice(1));
}

function App(): VNode {
  const route = useRoute();
  const id = route.get("crawl");
  const starting = route.has("new");
  const crawls = usePaged<Status>("/crawls", {}, CRAWLS);
  const main = useRef<HTMLElement>(null);

  useEffect(() => {
    if (id || starting || !crawls.rows) return;
    location.replace(crawls.rows[0] ? crawlLink(crawls.rows[0].id) : "#new");
  }, [id, starting, crawls.rows]);

  // As after a page load, the keyboard goes on from the top of what is now shown.
  useEffect(() => {
    document.title = id ? `${id} · Orbweaver` : "Orbweaver";
    main.current?.focus({ preventScroll: true });
  }, [id]);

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
            <a key={crawl.run} href={crawlLink(crawl.id)} aria-current={crawl.id === id ? "page" : undefined}>
              <b>{crawl.id}</b>
              <small class={crawl.state}>
                {crawl.state} · {number(crawl.counts.total - crawl.counts.pending)} recorded
              </small>
              <small>{moment(crawl.startedAt)}</small>
            </a>
          ))}
        </nav>
        {(crawls.previous || crawls.next) && <Pager paged={crawls} of="crawls" />}
      </aside>
      <main ref={main} tabIndex={-1}>
        {id ? <CrawlView key={id} id={id} tab={route.get("tab")} /> : <Alert text={crawls.error} />}
        {!id && starting && <StartForm />}
      </main>
    </>
  );
}

render(<App />, document.body);
