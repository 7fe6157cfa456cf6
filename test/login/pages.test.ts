// Forms, as pages write them.
import assert from "node:assert/strict";
import { test } from "node:test";
import { formsOf, formWith, submission } from "../../shared/features/session/login/form.ts";
import { isLogin } from "../../shared/features/session/signs.ts";

const url = "https://a.test/in/?x=1";
const page = (body, contentType = "text/html; charset=utf-8") => ({ url, contentType, body: Buffer.from(body) });

function sent(markup, values = { u: "ann", p: "é &" }, type = undefined) {
  return submission(formWith(formsOf(page(markup, type)), values), url, values);
}

test("a form sends what a browser would", () => {
  const { body, ...rest } = sent(`<table><form method=POST><tr><td><input name=u><input name=p type=password></table>
    <input type=checkbox name=stay checked><input type=checkbox name=news><input name=off disabled value=1>
    <input type=radio name=r value=a><input type=radio name=r value=b checked><input type=file name=f>
    <select name=lang><option value=en><option selected> de </select><select name=realm><option>main<option>other</select>
    <textarea name=t>x&lt;</textarea><template><input name=hidden></template>
    <button type=button name=show></button><button name=do value=login></button><input type=submit name=forgot></form>
    <input name=after>`);
  assert.equal(body, "stay=on&r=b&lang=de&realm=main&t=x%3C&u=ann&p=%C3%A9+%26&do=login");
  assert.deepEqual(rest, { url, method: "POST", contentType: "application/x-www-form-urlencoded" });
});

test("the form to log in is taken, and not the one to sign up", () => {
  const fields = "<input name=u><input name=p>";
  const markup = `<base href=/v2/><form action=join method=post>${fields}<input name=again></form><form id=f action=in method=post></form>`;
  assert.equal(sent(`${markup}<input form=f name=u><input form=f name=p>`).url, "https://a.test/v2/in");
});

test("a form's method, encoding and charset are obeyed", () => {
  const form = (attributes) => `<form ${attributes}><input name=u><input name=p></form>`;
  assert.equal(sent(form("")).url, "https://a.test/in/?u=ann&p=%C3%A9+%26");
  assert.equal(sent(form("method=post"), undefined, "text/html; charset=latin1").body, "u=ann&p=%E9+%26");
  assert.equal(sent(form('action="javascript:go()"')), undefined);
});

test("a multipart form can be read back", async () => {
  const { body, contentType } = sent(
    "<form method=post enctype=multipart/form-data><input name=u><input name=p></form>",
  );
  const read = await new Response(body, { headers: { "content-type": contentType } }).formData();
  assert.deepEqual(Object.fromEntries(read), { u: "ann", p: "é &" });
});

test("the login's url is known in any case and with further parameters", () => {
  const spec = { login: { url: "https://a.test/account/login" } };
  const paths = ["/Account/Login?ReturnUrl=%2F", "/account/login/", "/account/logins"];
  assert.deepEqual(
    paths.map((path) => isLogin(spec, { stored: {} }, `https://a.test${path}`)),
    [true, true, false],
  );
});
