// Crawlee with a browser: `node crawlee-browser.mjs URL BROWSER`. Prints each page's URL and DOM as a line of JSON.
import { Configuration, log, PlaywrightCrawler } from "@crawlee/playwright";

const [start, executablePath] = process.argv.slice(2);
log.setLevel(log.LEVELS.OFF);
const QUIET = ["--disable-quic", "--disable-gpu", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"];

const crawler = new PlaywrightCrawler(
  {
    minConcurrency: 4,
    maxConcurrency: 4,
    maxRequestRetries: 0,
    useSessionPool: false,
    persistCookiesPerSession: false,
    browserPoolOptions: { useFingerprints: false },
    launchContext: { launchOptions: { executablePath, args: QUIET } },
    async requestHandler({ request, page, addRequests }) {
      // It is told what to wait for, which is its quickest way.
      await page.waitForSelector("main h1");
      console.log(JSON.stringify({ url: request.url, html: await page.content() }));
      const links = await page.$$eval("a[href]", (all) => all.map(({ href }) => href.split("?id=")[0]));
      const own = links.filter((url) => url.startsWith(new URL(start).origin));
      await addRequests(own.map((url) => ({ url, keepUrlFragment: true })));
    },
  },
  new Configuration({ persistStorage: false }),
);
await crawler.run([{ url: start, keepUrlFragment: true }]);
