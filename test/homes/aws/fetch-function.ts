// The fetch function's logic, fed by hand from an emulated queue.
import { startCrawl } from "../../../shared/crawl/control/start.ts";
import { rootMessage } from "../../../shared/crawl/rules/plan.ts";
import { createWork } from "../../../shared/homes/aws/lambda/work.ts";
import { parseSpec } from "../../../shared/spec/parse/parse.ts";
import { createFetcher } from "../../../shared/web/http/fetcher.ts";
import { systemAttributes } from "../../support/cloud/queue.ts";

export const fetchFunctionOn =
  (aws) =>
  (t, options = {}) => {
    const { home, queue, ...rest } = aws.open(t, { lanes: options.lanes });
    const fetcher = createFetcher();
    t.after(fetcher.close);
    const lines = [];
    const requests = [];
    const observer = { log: (level, text, fields) => lines.push({ level, text, ...fields }), count() {} };
    const work = createWork({
      ports: home,
      fetcher(request) {
        requests.push({ url: request.url, at: Date.now() });
        return fetcher.fetch(request);
      },
      privateAddresses: "all",
      memoryMb: 1024,
      observer,
      ...rest,
      ...options,
    });

    const receive = () =>
      queue.receive(10).map((each) => ({
        messageId: each.id,
        receiptHandle: each.receipt,
        body: each.body,
        attributes: systemAttributes(each),
      }));
    /** As Lambda's poller does it. Returns how many messages were taken, and how many reported as failed. */
    async function invoke(remainingMs = 900_000, records = receive()) {
      const failed = (await work(records, remainingMs)).batchItemFailures.map((each) => each.itemIdentifier);
      for (const { messageId, receiptHandle } of records) if (!failed.includes(messageId)) queue.delete(receiptHandle);
      return [records.length, failed.length];
    }
    /** Starts a crawl, and runs its root batch. */
    async function start(spec) {
      const crawl = await startCrawl({ ...home, watch: async () => {} }, await parseSpec({ robots: false, ...spec }));
      await home.queue.send([rootMessage(crawl.run, 0)]);
      await invoke();
      return crawl;
    }
    const runOut = async () => {
      while (queue.messages.size) await invoke();
    };
    const hiddenSeconds = () => [...queue.messages.values()].map(({ visibleAt }) => (visibleAt - Date.now()) / 1000);
    return { home, queue, lines, requests, work, receive, invoke, start, runOut, hiddenSeconds, ...rest };
  };
