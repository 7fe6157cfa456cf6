// Sites built with React, Vue and docsify from their real packages. Their text is this project's own manual.
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import path from "node:path";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";
import markdownIt from "markdown-it";

const ROOT = fileURLToPath(new URL("../..", import.meta.url));
export const TOOLS = path.resolve(process.env.ORBWEAVER_BENCH_TOOLS || path.join(ROOT, ".cache/bench"), "render");
const PACKAGES = [
  "docsify@4",
  "react",
  "react-dom",
  "react-router",
  "vue",
  "vue-router",
  "@crawlee/playwright@3",
  "playwright",
];
/** Each page links to so many others, in a tree. */
const FAN_OUT = 8;

export type AppName = "react" | "vue" | "docsify";

const SOURCES = {
  react: `
    import { useEffect, useState } from "react";
    import { createRoot } from "react-dom/client";
    import { BrowserRouter, Link, Route, Routes, useParams } from "react-router";
    function Page() {
      const { name = "0" } = useParams();
      const [page, setPage] = useState();
      useEffect(() => void fetch("/api/" + name).then((answer) => answer.json()).then(setPage), [name]);
      if (!page) return <p>Loading…</p>;
      return <>
        <title>{page.title}</title>
        <nav>{page.next.map((to) => <p key={to}><Link to={"/p/" + to}>Page {to}</Link></p>)}</nav>
        <main dangerouslySetInnerHTML={{ __html: page.html }} />
      </>;
    }
    createRoot(document.getElementById("app")).render(
      <BrowserRouter><Routes><Route path="/" element={<Page />} /><Route path="/p/:name" element={<Page />} /></Routes></BrowserRouter>,
    );`,
  vue: `
    import { createApp, h, ref } from "vue";
    import { createRouter, createWebHashHistory, RouterLink, RouterView, useRoute } from "vue-router";
    const Page = { setup() {
      const page = ref();
      fetch("/api/" + (useRoute().params.name ?? 0)).then((answer) => answer.json()).then((got) => {
        page.value = got;
        document.title = got.title;
      });
      return () => page.value ? [
        h("nav", page.value.next.map((to) => h("p", h(RouterLink, { to: "/p/" + to }, () => "Page " + to)))),
        h("main", { innerHTML: page.value.html }),
      ] : h("p", "Loading…");
    } };
    const routes = [{ path: "/", component: Page }, { path: "/p/:name", component: Page }];
    createApp(RouterView).use(createRouter({ history: createWebHashHistory(), routes })).mount("#app");`,
};

export function installTools(): void {
  if (existsSync(path.join(TOOLS, "node_modules"))) return;
  mkdirSync(TOOLS, { recursive: true });
  writeFileSync(path.join(TOOLS, "package.json"), "{}");
  execFileSync("npm", ["install", "--silent", "--ignore-scripts", ...PACKAGES], { cwd: TOOLS, stdio: "inherit" });
}

export const versionOf = (name: string): string =>
  JSON.parse(readFileSync(path.join(TOOLS, "node_modules", name, "package.json"), "utf8")).version;

async function scriptOf(app: AppName): Promise<Uint8Array> {
  if (app === "docsify") return readFileSync(path.join(TOOLS, "node_modules/docsify/lib/docsify.min.js"));
  const stdin = { contents: SOURCES[app], resolveDir: TOOLS, loader: "jsx" } as const;
  const { outputFiles } = await build({ stdin, bundle: true, minify: true, write: false, jsx: "automatic" });
  return outputFiles[0]?.contents ?? new Uint8Array();
}

/** Without their own links and images, which lead out of the site. */
function manual(): string[] {
  const names = readdirSync(path.join(ROOT, "docs"), { recursive: true, encoding: "utf8" }).filter((name) =>
    name.endsWith(".md"),
  );
  return names.map((name) =>
    readFileSync(path.join(ROOT, "docs", name), "utf8").replace(/!?\[((?:[^[\]]|\[[^[\]]*\])*)\]\([^)]*\)/g, "$1"),
  );
}

/** Serves an app of so many pages on loopback. */
export async function serveApp(
  app: AppName,
  pages: number,
): Promise<{ start: string; served(): number; close(): void }> {
  const [script, texts] = [await scriptOf(app), manual()];
  const htmls = texts.map((text) => markdownIt().render(text));
  const style = readFileSync(path.join(TOOLS, "node_modules/docsify/lib/themes/pure.css"));
  const head =
    app === "docsify" ? '<link rel="stylesheet" href="/app.css"><script>$docsify = { noEmoji: true }</script>' : "";
  const shell = `<!doctype html><meta charset="utf-8">${head}<div id="app"></div><script src="/app.js"></script>`;
  let served = 0;

  function reply(url: string): [type: string, body: string | Uint8Array] {
    if (url === "/app.js") return ["text/javascript", script];
    if (url === "/app.css") return ["text/css", style];
    if (url === "/robots.txt") return ["text/plain", ""];
    if (!url.startsWith("/api/") && !url.endsWith(".md")) return ["text/html", shell];
    served++;
    const n = Number(/\d+/.exec(url)?.[0] ?? 0);
    const next = Array.from({ length: FAN_OUT }, (_, index) => n * FAN_OUT + index + 1).filter((to) => to < pages);
    const links = next.map((to) => `- [Page ${to}](/p/${to}.md)`).join("\n");
    return app === "docsify"
      ? ["text/markdown; charset=utf-8", `${texts[n % texts.length]}\n\n${links}\n`]
      : ["application/json", JSON.stringify({ title: `Page ${n}`, html: htmls[n % htmls.length], next })];
  }

  const server = createServer(({ url = "/" }, response) => {
    const [type, body] = reply(url);
    response.writeHead(200, { "content-type": type, "cache-control": "max-age=3600" }).end(body);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return {
    start: `http://127.0.0.1:${(server.address() as AddressInfo).port}/${app === "react" ? "" : "#/"}`,
    served: () => served,
    close: () => void server.close().closeAllConnections(),
  };
}
