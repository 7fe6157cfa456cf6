// The pages that come from TypeScript declarations and the comments above them. Biome's layout makes these plain to read.
import { blocks, code, page, sentence, source, table } from "./markdown.ts";

const COMMENT = String.raw`(?:/\*\*((?:(?!\*/)[^])*)\*/\s*(?://.*\s*)?)?`;
const oneLine = (text = ""): string =>
  text
    .replace(/\n\s*\* ?/g, " ")
    .replace(/\s+/g, " ")
    .trim();

function row(signature: string, comment?: string): string[] {
  const [meaning, preset] = oneLine(comment).split("@default");
  const written = oneLine(signature)
    .replace(/\breadonly /g, "")
    .replace(/\( /g, "(")
    .replace(/, \)/g, ")");
  return [code(written), preset?.trim() ?? "", sentence(meaning?.trim())];
}

/** The public members of an interface or a class. */
function members(file: string, name: string, title = `### ${code(name)}`): string {
  const [, comment, body] =
    new RegExp(String.raw`${COMMENT}export (?:interface|class) ${name}\b.*\n([^]*?)^}`, "m").exec(source(file)) ?? [];
  if (!body) throw new Error(`${file} declares no ${name}`);
  const member = new RegExp(String.raw`^  ${COMMENT}([\w$].*\(\n[^]*?\n {2}\).*?|[\w$].*?)(?:;| \{)$`, "gm");
  const rows = [...body.matchAll(member)].filter(([, , text]) => !/^(private|constructor)/.test(text as string));
  return blocks(
    title,
    sentence(oneLine(comment)),
    table(
      ["member", "default", "meaning"],
      rows.map(([, comment, text]) => row(text as string, comment)),
    ),
  );
}

const exported = (file: string, pattern: string): string[][] =>
  [...source(file).matchAll(new RegExp(`^${COMMENT}export ${pattern}`, "gm"))].map(([, comment, text]) =>
    row(text as string, comment),
  );

export function libraryPage(): string {
  const functions = ["crawl", "learn"]
    .flatMap((name) => exported(`shared/library/${name}.ts`, String.raw`async function\*? ([^]*?) \{$`))
    .concat(exported("shared/errors.ts", String.raw`(class \w+ extends \w+)`))
    .filter(([signature]) =>
      source("shared/index.ts").includes(/(\w+)(?:\(| extends)/.exec(signature as string)?.[1] as string),
    );
  const types: [file: string, ...names: string[]][] = [
    ["shared/library/types.ts", "Crawl", "CrawlOptions", "FetcherRequest", "LearnOptions", "Learnt"],
    ["shared/export/common/options.ts", "MarkdownChoices", "ExportChoices"],
    ["shared/user-code/types.ts", "Hooks", "HookRequest", "HookPage"],
  ];
  return page(
    "The library's exports",
    "the declarations in shared/library/",
    "[Crawling from your own code](../guides/library.md) has examples, and [Records](records.md) has the fields of the rows.",
    "## Functions and errors",
    table(["export", "default", "meaning"], functions),
    "## Types",
    ...types.flatMap(([file, ...names]) => names.map((name) => members(file, name))),
  );
}

export const constructPage = (): string =>
  page(
    "The CDK construct",
    "infra/props.ts and infra/crawler.ts",
    "`orbweaver/cdk` exports the construct `Crawler`. [Deploying and cost](../guides/aws.md) shows how to use it, and\n[Storage](storage.md) describes its table and bucket. It has never been deployed to real AWS.",
    members("infra/props.ts", "CrawlerProps", "## Props"),
    members("infra/props.ts", "CrawlSchedule", "## A schedule"),
    members("infra/crawler.ts", "Crawler", "## Properties and methods"),
  );
