// Needs curl 7.82 or later.
import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { test } from "node:test";
import { promisify } from "node:util";
import { safeEnvironment } from "../support/cloud/environment.ts";
import { html, serveSite } from "../support/site.ts";
import { examples, scratch, startServe, TOKEN } from "./support.ts";

const [session, signed] = examples("guides/dashboard-and-api.md", "sh").filter((code) => code.includes("curl"));
const shell = async (script, env) =>
  (await promisify(execFile)("bash", ["-ec", script], { env, timeout: 60_000 })).stdout;

test("the API page's session starts a crawl and reads it back", async (t) => {
  const home = html("Home", "/gone");
  const web = await serveSite(t, { "/": home });
  const { origin } = await startServe(t, scratch());
  const script = session.replace("http://127.0.0.1:4747", origin).replaceAll("https://example.com", web.origin);
  const output = await shell(script, { ...safeEnvironment(origin), ORBWEAVER_TOKEN: TOKEN });
  assert.ok(output.includes(`{"data":[{"url":"${web.origin}/gone"`), output);
  assert.ok(output.endsWith(home), output);
});

test("the API page's signed call carries a signature for execute-api, and the session token", async (t) => {
  const web = await serveSite(t, { "/crawls": ({ headers }) => JSON.stringify(headers) });
  const env = { ...safeEnvironment(web.origin), API: web.origin, AWS_SESSION_TOKEN: "token" };
  const headers = JSON.parse(await shell(signed, env));
  assert.match(
    headers.authorization,
    /^AWS4-HMAC-SHA256 Credential=\S+\/execute-api\/aws4_request.*x-amz-security-token/,
  );
  assert.equal(headers["x-amz-security-token"], "token");
});
