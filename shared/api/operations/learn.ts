import { messageOf, UsageError } from "../../errors.ts";
import { parseJson, stringifyJson } from "../../spec/json.ts";
import { MAX_SPEC_BYTES, parseYaml } from "../../spec/parse/parse.ts";
import { readText } from "../request.ts";
import * as schemas from "../schemas.ts";
import { type Api, type Route, route } from "./route.ts";

async function readLesson(request: Request): Promise<(typeof schemas.lesson)["_output"]> {
  const text = await readText(request, MAX_SPEC_BYTES);
  let value: unknown;
  try {
    value = parseJson(text.replace(/^\ufeff/, "").trim() || "{}");
  } catch (error) {
    throw new UsageError(`the body ${messageOf(error)}`);
  }
  const { data, error } = schemas.lesson.safeParse(value);
  if (data) return data;
  throw new UsageError(
    error.issues
      .slice(0, 10)
      .map(({ path, message }) => `${path.join(".") || "the body"}: ${message}`)
      .join("; "),
  );
}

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
      const [crawl, { examples: rows = [], spec: written, render }] = [await crawlOf(c), await readLesson(c.req.raw)];
      const [{ learnStored }, { checkExamples }] = await Promise.all([
        import("../../service/learn-stored.ts"),
        import("../../service/lesson.ts"),
      ]);
      const given = written === undefined ? undefined : { spec: await parseYaml(written), written };
      const {
        request: _,
        items,
        ...learnt
      } = await limited(`learn --crawl ${crawl.id} --examples FILE`, async (signal) =>
        learnStored(await crawls.results(crawl, { signal }), { examples: checkExamples(rows), given, render, signal }),
      );
      const body = stringifyJson({ ...learnt, items: items.map((line) => parseJson(line, Infinity)) });
      return c.body(body, 200, { "content-type": "application/json" });
    },
  );
