import type { Crawl } from "../../../crawl/stored/model.ts";
import type { Catalog } from "../../../crawl/stored/ports.ts";
import { StoreError } from "../../../errors.ts";
import { MAX_TRIES } from "../calls/client.ts";
import type { Item } from "./item.ts";
import { CRAWL_LIST, keys } from "./layout.ts";
import { ABSENT, type Table } from "./table.ts";

const nowSeconds = (): number => Math.floor(Date.now() / 1000);

/** DynamoDB removes an expired item only within days, and by then its objects may be gone. */
const live = (item?: Item): item is Item => !!item && !(Number(item.expiresAt) <= nowSeconds());

const toCrawl = ({ pk: _pk, sk: _sk, expiresAt: _at, ...crawl }: Item): Crawl => crawl as unknown as Crawl;

/** Each crawl is stored twice, by id and by age, since an index cannot be read strongly. */
export function createCatalog(table: Table): Catalog {
  const get = async (id: string): Promise<Crawl | undefined> => {
    const item = await table.get(keys.crawl(id));
    return live(item) ? toCrawl(item) : undefined;
  };
  return {
    get,

    async create(crawl, counter) {
      const limitedBy = counter.limitedBy.length ? new Set(counter.limitedBy) : undefined;
      const free = { when: `${ABSENT} OR expiresAt <= :now`, values: { now: nowSeconds() } };
      // A second round is for an id that was taken, and then deleted before it could be read.
      for (let tries = 0; tries < MAX_TRIES; tries++) {
        const created = await table.transact([
          { item: { ...keys.crawl(crawl.id), ...crawl }, ...free },
          { item: { ...keys.listed(crawl), ...crawl } },
          { item: { ...keys.counter(crawl.run), ...counter, limitedBy, id: crawl.id } },
        ]);
        const owner = created ? crawl : await get(crawl.id);
        if (owner) return owner;
      }
      throw new StoreError(`the id "${crawl.id}" keeps being taken and deleted`);
    },

    async list(limit, after) {
      const items = await table.query({
        pk: CRAWL_LIST,
        after: after && keys.listed(after).sk,
        limit,
        backwards: true,
      });
      const crawls = items.filter(live).map(toCrawl);
      const last = items.at(-1);
      if (!last || items.length < limit || crawls.length === limit) return crawls;
      return [...crawls, ...(await this.list(limit - crawls.length, toCrawl(last)))];
    },

    async remove(crawl) {
      await table.delete(keys.listed(crawl));
      await table.delete(keys.crawl(crawl.id), { when: "#run = :run", values: { run: crawl.run } });
    },
  };
}
