// Fills and sends a login form that a script builds, and keeps what the login left in web storage.

import { MAX_STORAGE_CHARACTERS } from "../spec/limits.ts";
import { MAX_DOM_CHARACTERS } from "./limits.ts";
import { type Candidate, chooseLogin } from "./login-form.ts";
import type { Page } from "./page.ts";
import type { SignedIn, SignInJob, WebStorage } from "./types.ts";

/** A quiet page that still shows its form after this long has refused the values. */
const REFUSED_MS = 5000;

/** It leaves the page. */
export async function storageOf({ tab }: Page, origins: string[]): Promise<WebStorage> {
  const storage: WebStorage = {};
  for (const origin of origins) {
    await tab.enter(origin);
    const stored = await tab.call<WebStorage[string]>("stored");
    if (stored.local.length || stored.session.length) storage[origin] = stored;
  }
  return storage;
}

/** Unlike a crawled page, a login goes wherever its scripts and redirects lead. */
export async function signIn(page: Page, job: SignInJob): Promise<SignedIn> {
  const { tab, traffic } = page;
  const names = Object.keys(job.fields);
  /** Undefined while the document is being replaced, and null if it has no such form. */
  const choose = async (): Promise<{ form: number; button?: number } | null | undefined> => {
    const forms = await page.tryCall<Candidate[]>("candidates", names);
    const choice = forms && chooseLogin(forms, job.fields);
    return forms && (choice ? { form: forms.indexOf(choice.form), button: choice.button } : null);
  };
  const hasForm = async (): Promise<boolean> => Boolean(await choose());
  await page.load((paused) => traffic.pass(paused));
  // A page that polls never settles, but its form can be used all the same.
  await page.settle(names.length ? hasForm : undefined, job.timeoutMs / 3);
  const shown = await choose();
  const submitted = Boolean(shown);
  if (shown) {
    // The caller judges by selectors that a browser lacks, such as `:contains`. Then only the form's going is waited for.
    const success =
      job.success &&
      (await page.tryCall("shows", job.success).then(
        () => job.success,
        () => undefined,
      ));
    await tab.call("fill", Object.entries(job.fields), shown.form);
    // Many forms enable their button only after they have checked what was typed.
    await page.settle(undefined, job.timeoutMs / 10);
    await traffic.cookies.report();
    job.onSubmit?.(await page.tryCall<WebStorage[string]>("stored"));
    const filled = await choose();
    if (filled) await page.tryCall("submit", names, filled.form, filled.button);
    const isIn = async (): Promise<boolean | undefined> =>
      success ? page.tryCall("shows", success) : (await choose()) === null;
    await page.settle(undefined, job.timeoutMs / 3);
    if (!(await isIn())) await page.settle(isIn, (await hasForm()) ? REFUSED_MS : job.timeoutMs / 3);
  }
  const [formRemains, url] = [await hasForm(), await tab.call<string>("url")];
  const framed = await tab.call<string>("answerInFrame");
  const read = await page.read();
  const dom = { ...read, html: read.html + framed.slice(0, MAX_DOM_CHARACTERS) };
  await traffic.cookies.report();
  const storage = await storageOf(page, [...tab.origins]);
  if (JSON.stringify(storage).length > MAX_STORAGE_CHARACTERS) {
    return { failed: `it left over ${MAX_STORAGE_CHARACTERS} characters in web storage` };
  }
  return { submitted, formRemains, url, dom, storage, warnings: traffic.warnings };
}
