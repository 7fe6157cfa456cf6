// Installs the package as its users do. Needs git and the npm registry.
import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import {
  cpSync,
  existsSync,
  lstatSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import { promisify } from "node:util";
import { ROOT, scratch, startServe } from "../api/support.ts";
import { safeEnvironment } from "../support/cloud/environment.ts";
import { html, serveSite } from "../support/site.ts";

// What an outer `npm run` sets would point these installs at the checkout.
const outer = /^(npm_(package|lifecycle|command|config_(local_prefix|prefix|global))|NODE_TEST|ORBWEAVER_)/i;
const userEnv = Object.fromEntries(Object.entries(process.env).filter(([name]) => !outer.test(name)));

async function run(cwd, [program, ...args], env = userEnv) {
  try {
    return (await promisify(execFile)(program, args, { cwd, env, maxBuffer: 1 << 26 })).stdout;
  } catch (error) {
    throw new Error(`${error.message}\n${error.stdout}`);
  }
}
const install = (cwd, ...args) => run(cwd, ["npm", "install", "--prefer-offline", "--no-audit", "--no-fund", ...args]);

// A copy, since packing rebuilds `dist` under the feet of other tests, and a git URL sees only what is committed.
const source = scratch();
for (const file of (await run(ROOT, ["git", "ls-files", "-zco", "--exclude-standard"])).split("\0")) {
  if (file && existsSync(path.join(ROOT, file))) cpSync(path.join(ROOT, file), path.join(source, file));
}
await run(source, ["git", "init", "-q"]);
await run(source, ["git", "add", "-A"]);
await run(source, ["git", "-c", "user.name=test", "-c", "user.email=test@localhost", "commit", "-qm", "Copy"]);
symlinkSync(path.join(ROOT, "node_modules"), path.join(source, "node_modules"));
const tarball = path.join(source, (await run(source, ["npm", "pack", "--silent"])).trim());
const gitUrl = `git+${pathToFileURL(source)}`;

const MAX_PACKAGES = 20;
const MAX_MB = 70;
const HOOKS = "export const item = (item: { heading: string }) => ({ heading: item.heading.toUpperCase() });";

function assertLight(t, modules) {
  const files = readdirSync(modules, { recursive: true }).map((name) => `node_modules/${name}`);
  const count = files.filter((file) => /node_modules\/(@[^/]+\/)?[^/]+\/package\.json$/.test(file)).length;
  // As `du` counts: whole blocks, and a file with two names once.
  const stats = files.map((file) => lstatSync(path.join(modules, "..", file)));
  const mb = [...new Map(stats.map(({ ino, blocks }) => [ino, blocks])).values()].reduce((a, b) => a + b) * 512e-6;
  t.diagnostic(`${count} packages, ${mb.toFixed(1)} MB`);
  assert.ok(count > 1 && count <= MAX_PACKAGES && mb <= MAX_MB, `${count} packages, ${mb} MB`);

  const notices = readFileSync(path.join(modules, "orbweaver/dist/THIRD-PARTY-NOTICES.txt"), "utf8");
  // One of the command line, the dashboard and the functions, and one that only another library needs.
  for (const name of ["pg", "preact", "@aws-lambda-powertools/logger", "bson"]) {
    assert.match(notices, new RegExp(`^${name} \\d`, "m"));
  }
  assert.match(notices, /^zod \d.*\n\nMIT License\s+Copyright/m);
}

async function assertCommandLineWorks(t, bin, modules) {
  const web = await serveSite(t, { "/": html("Home", "/a"), "/a": `${html("A")}<h1>Heading</h1>` });
  const cwd = scratch();
  const spec = { seeds: [web.origin], extract: [{ match: "**/a", fields: { heading: "h1" } }], hooks: "hooks.ts" };
  writeFileSync(path.join(cwd, "hooks.ts"), HOOKS);
  writeFileSync(path.join(cwd, "spec.json"), JSON.stringify(spec));
  assert.match(await run(cwd, [bin, "crawl", "spec.json"]), /found: \S+\/a "A"/);
  assert.equal(JSON.parse(await run(cwd, [bin, "export", "items"])).heading, "HEADING");
  assert.match(await run(cwd, [bin, "export", "markdown"]), /# Heading/);
  for (const [file, start] of [
    ["items.parquet", /^PAR1/],
    ["items.sqlite", /^SQLite format 3/],
  ]) {
    await run(cwd, [bin, "export", "items", "--to", file]);
    assert.match(readFileSync(path.join(cwd, file), "latin1"), start);
  }
  const { origin } = await startServe(t, scratch(), undefined, bin);
  assert.equal((await fetch(`${origin}/app.js`)).status, 200);

  const packages = readdirSync(modules);
  assert.ok(packages.includes("libsql"));
  assert.deepEqual(
    packages.filter((name) => /cdk|^constructs$|^typescript$/.test(name)),
    [],
  );
}

const USER_MODULE = `
  import { type HookPage, type PageRecord, type Spec, startCrawl } from "orbweaver";
  const heading = (page: HookPage): string => page.$("h1").text() + page.body.toString("latin1");
  // @ts-expect-error
  const wrongMethod = (page: HookPage) => page.$("h1").txet();
  const spec: Spec = { seeds: ["https://site.test/"], depth: 2 };
  // @ts-expect-error
  const wrongSpec: Spec = { seeds: [], depth: "deep" };
  for await (const page of await startCrawl(spec, { fetcher: { "https://site.test/": "<title>Typed</title>" } })) {
    const record: PageRecord = page;
    // @ts-expect-error
    const wrongHops: string = page.hops;
    console.log(record.title);
  }`;

for (const [from, target] of [
  ["npm pack", tarball],
  ["a git URL", gitUrl],
]) {
  test(`installed from ${from}, the command line crawls without the CDK, and the library has types`, async (t) => {
    const project = scratch();
    writeFileSync(path.join(project, "package.json"), '{ "type": "module" }');
    await install(project, target);
    const modules = path.join(project, "node_modules");
    assertLight(t, modules);
    await assertCommandLineWorks(t, path.join(modules, ".bin/orbweaver"), modules);

    writeFileSync(path.join(project, "main.ts"), USER_MODULE);
    const tsc = path.join(ROOT, "node_modules/.bin/tsc");
    await run(project, [tsc, "--strict", "--module", "nodenext", "--target", "es2022", "main.ts"]);
    assert.equal(await run(project, ["node", "main.js"]), "Typed\n");
    assert.ok(existsSync(path.join(modules, "orbweaver/dist/cdk.cjs")));
  });
}

test("installed globally from a git URL, the command line crawls", async (t) => {
  const prefix = scratch();
  await install(prefix, "--global", `--prefix=${prefix}`, gitUrl);
  const modules = path.join(prefix, "lib/node_modules/orbweaver/node_modules");
  await assertCommandLineWorks(t, path.join(prefix, "bin/orbweaver"), modules);
});

test("the construct synthesises in a fresh CDK app", async (t) => {
  const aws = await serveSite(t, {});
  const app = path.join(scratch(), "shop");
  mkdirSync(app);
  const env = safeEnvironment(aws.origin, userEnv);
  const cdk = (...args) => run(app, [path.join(ROOT, "node_modules/.bin/cdk"), ...args, "--no-notices"], env);
  await cdk("init", "app", "--language", "typescript", "--generate-only");
  await install(app, tarball);
  writeFileSync(
    path.join(app, "lib/shop-stack.ts"),
    `import { aws_iam as iam, Stack, type StackProps } from "aws-cdk-lib";
    import type { Construct } from "constructs";
    import { Crawler } from "orbweaver/cdk";
    export class ShopStack extends Stack {
      constructor(scope: Construct, id: string, props?: StackProps) {
        super(scope, id, props);
        const crawler = new Crawler(this, "Crawler");
        crawler.grantRead(new iam.Role(this, "Reader", { assumedBy: new iam.AccountRootPrincipal() }));
        // @ts-expect-error
        crawler.noSuchMember;
      }
    }`,
  );
  await cdk("synth", "--quiet");

  const { Resources } = JSON.parse(readFileSync(path.join(app, "cdk.out/ShopStack.template.json"), "utf8"));
  const assets = Object.values(Resources).flatMap(({ Properties }) => Properties?.Code?.S3Key ?? []);
  assert.ok(assets.length >= 3);
  assert.ok(readdirSync(path.join(app, "cdk.out")).some((name) => name.startsWith("asset.")));

  // As on Node 20.18 and with its TypeScript settings, where CommonJS cannot load an ES module.
  await run(app, ["npx", "tsc", "--module", "node16", "--moduleResolution", "node16"], env);
  const required = 'typeof require("orbweaver/cdk").Crawler';
  assert.equal(await run(app, ["node", "--no-experimental-require-module", "-p", required], env), "function\n");
  const imported = 'import { Crawler } from "orbweaver/cdk"; console.log(typeof Crawler)';
  assert.equal(await run(app, ["node", "--input-type=module", "-e", imported], env), "function\n");
});
