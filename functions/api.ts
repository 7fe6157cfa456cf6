import { handle, type LambdaEvent } from "hono/aws-lambda";
import { createApi } from "../shared/api/operations/routes.ts";
import { messageOf } from "../shared/errors.ts";
import { createAwsHome } from "../shared/homes/aws/home.ts";
import { deployment } from "./environment.ts";
import { observed, observer } from "./observe.ts";

const api = createApi(createAwsHome(deployment), {
  onError(error, crawl) {
    observer.count("Faults");
    observer.log("error", "request failed", { crawl, error: messageOf(error) });
  },
});

// Stored bodies are bytes in any charset, which the adapter would otherwise decode as UTF-8.
const reply = handle(api, { isContentTypeBinary: () => true });

export const handler = observed((event: LambdaEvent) => reply(event));
