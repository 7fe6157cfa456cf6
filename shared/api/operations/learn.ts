import { parseJson, stringifyJson } from "../../spec/json.ts";
import { parseYaml } from "../../spec/parse/parse.ts";
import { readJson } from "../request.ts";
import * as schemas from "../schemas.ts";
import { type Api, type Route, route } from "./route.ts";

/** It reads stored pages only, so that every request to a site goes through a crawl and its guards. */
export const learnRoute = ({ crawls, limited, crawlOf }: Api): Route =>
  route(
    {
      name: "learnSpec",
      method: "post",
      path: "/crawls/{id}/learn",
      summary: "Learn a spec from a crawl's pages and examples of its items, or mend one.",
      takes: schemas.lesson,
      replies: { 200: schemas.learnt },
    },
    async (c) => {
      const crawl = await crawlOf(c);
      const { examples, spec: written, render, reusable } = await readJson(c.req.raw, schemas.lesson);
      const { learnStored } = await import("../../service/learn-stored.ts");
      const given = written === undefined ? undefined : { spec: await parseYaml(written), written };
      const {
        request: _,
        items,
        ...learnt
      } = await limited(`learn --crawl ${crawl.id} --examples FILE`, async (signal) =>
        learnStored(await crawls.results(crawl, { signal }), { examples, given, render, reusable, signal }),
      );
      const body = stringifyJson({ ...learnt, items: items.map((line) => parseJson(line, Infinity)) });
      return c.body(body, 200, { "content-type": "application/json" });
    },
  );
