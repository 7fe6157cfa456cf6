import assert from "node:assert/strict";
import { test } from "node:test";
import { Markup } from "../../shared/extract/fields/css.ts";
import { formsOf } from "../../shared/features/session/login/form.ts";
import { Page } from "../../shared/html/page.ts";
import { scanHtml } from "../../shared/html/scan/links.ts";
import { toMarkdown } from "../../shared/markdown/markdown.ts";

const documentOf = (text) => ({ url: "https://a.test/", contentType: "text/html", body: Buffer.from(text) });

test("links, fields, Markdown and forms agree on a page's base", async () => {
  const decoys = "<template><base href=/inert/></template><svg><base href=/svg/ /></svg><!-- <base href=/old/> -->";
  const document = documentOf(
    `${decoys}<p>Read <a href=x>this</a></p><form></form><base href=/real/><base href=/late/>`,
  );
  assert.deepEqual(scanHtml(document, { images: false }).links, ["https://a.test/real/x"]);
  assert.equal(new Markup(document).base, "https://a.test/real/");
  assert.equal(formsOf(document)[0].base, "https://a.test/real/");
  assert.match((await toMarkdown(document)).markdown, /\(https:\/\/a.test\/real\/x\)/);
});

test("a collector is told of text and end tags only while it listens, and of nothing in a comment or a template", () => {
  const page = new Page(documentOf("<p>no</p><h1>a &lt; <!-- <i> --><b>é</b><template>no</template> < c</h1>no"));
  const heard = [];
  const found = page.read(() => ({
    wants: "h1",
    open({ name }) {
      this.listening ||= name === "h1";
    },
    text: (raw) => heard.push(page.textOf(raw)),
    close(name) {
      this.listening = name !== "h1";
    },
    found: () => heard.join(""),
  }));
  assert.equal(found, "a < é < c");
});
