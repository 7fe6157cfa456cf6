import assert from "node:assert/strict";
import { test } from "node:test";
import { formsOf, formWith, submission } from "../../shared/features/session/login/form.ts";

const url = "https://a.test/in";
const form = (buttons, action = "/in") =>
  `<form method=post action=${action}><input name=u><input name=p>${buttons}</form>`;

function sent(markup, more = {}) {
  const values = { u: "a", p: "b", ...more };
  const chosen = formWith(formsOf({ url, contentType: "text/html; charset=utf-8", body: Buffer.from(markup) }), values);
  return chosen && submission(chosen, url, values);
}

test("the button that logs in is pressed, wherever it stands", () => {
  const pairs = [
    ["Forgot password?", "Log in"],
    ["Register", "Enter"],
    ["Cancel", "Open the gate"],
    ["Sign in with Google", "Sign in with email"],
    ["Log in with Acme ID", "Continue"],
    ["Show password", ""],
    ["Passwort vergessen", "Anmelden"],
    ["Créer un compte", "Se connecter"],
    ["Забыли пароль", "Войти"],
    ["新規登録", "ログイン"],
    ["Reset", "登录/注册"],
    ["Tell me more", "Zaloguj się"],
    ["Umesahau nenosiri?", "Ingia"],
  ];
  for (const [other, right] of pairs) {
    const buttons = [`<button name=b value=1>${other}</button>`, `<button name=b value=2><b>${right}</b></button>`];
    for (const markup of [buttons.join(""), buttons.toReversed().join("")])
      assert.equal(sent(form(markup)).body, "u=a&p=b&b=2", markup);
  }
});

test("a button without words is told by its name, and one that is for something else is never pressed", () => {
  assert.equal(sent(form("<button name=lost_password></button><button name=x></button>")).body, "u=a&p=b&x=");
  assert.equal(sent(form('<button formaction="/reset">Send</button>')).url, url);
});

test("a button that the values name is the only one sent, to its own action", () => {
  const buttons = "<input type=submit name=go value=Login><input type=submit name=staff value=Help formaction=/staff>";
  const { url: to, body } = sent(form(buttons), { staff: "Help" });
  assert.deepEqual([to, body], ["https://a.test/staff", "u=a&p=b&staff=Help"]);
});

test("a form to sign up is not sent, though it has the very same fields", () => {
  const join = form("<button>Create account</button>", "/join");
  assert.deepEqual([sent(join + form("<button>Go</button>")).url, sent(join)], [url, undefined]);
});

test("a form's only button is pressed, unless it signs up, resets or shows the password", () => {
  const bodyFor = (label) => sent(form(`<button name=go value=1>${label}</button>`))?.body;
  for (const label of ["Subscriber access", "Join meeting", "Show my orders", "Enter the exchange"])
    assert.equal(bodyFor(label), "u=a&p=b&go=1", label);
  for (const label of ["Show password", "Reset my password"]) assert.equal(bodyFor(label), "u=a&p=b", label);
  for (const label of ["Join", "Join the club", "Subscribe"]) assert.equal(bodyFor(label), undefined, label);
});
