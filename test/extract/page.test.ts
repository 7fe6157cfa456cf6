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

test("a collector is shown each element that it wants, however its tag is spaced and quoted", () => {
  const tags = [
    `<i\n id='a'>`,
    `<i x="1"  ID="b" >`,
    `<i role='say "main"' id=c>`,
    `<i\trole="it's main" data-id="d">`,
    `<b\ndata-id='e'>`,
    `<svg><path d=""/><path d=''\nid='f'/><text id="g">x</text><rect data-id="h"/></svg>`,
  ];
  const ids = [];
  new Page(documentOf(tags.join("<p>"))).scan({
    wants: "b rect [id] [role*=main]",
    open: (element) => ids.push(element.get("id") ?? element.get("data-id")),
  });
  assert.equal(ids.join(""), "abcdefgh");
});
