// Finds a login's form in a page, and gives the request that a browser would send for it.

import { randomUUID } from "node:crypto";
import { percentEncodeAfterEncoding } from "@exodus/bytes/whatwg.js";
import { type Button, chooseLogin } from "../../../browser/login-form.ts";
import { type Collector, Page } from "../../../html/page.ts";
import type { Document } from "../../../web/types.ts";
import { canonicalUrl } from "../../../web/url.ts";

type Attributes = Record<string, string | undefined>;

interface Control {
  /** An input's type, or `select` or `textarea`. */
  type: string;
  attributes: Attributes;
  /** What it sends if nobody touches it. */
  values: string[];
  /** Of a button: its text, and what stands for its pictures. */
  text?: string;
}

export interface Form {
  attributes: Attributes;
  controls: Control[];
  base: string;
  charset: string;
}

export type LoginForm = Form & { button?: Attributes };

export interface Submission {
  url: string;
  method: string;
  body?: string;
  contentType?: string;
}

const SILENT = ["button", "reset", "file", "submit", "image"];
const FORM_ESCAPES = " !\"#$%&'()+,/:;<=>?@[\\]^`{|}~";

function controlOf(tag: string, attributes: Attributes): Control {
  const written = attributes.type?.toLowerCase();
  const type = tag === "input" ? (written ?? "text") : tag === "button" ? (written ?? "submit") : tag;
  const { value, checked } = attributes;
  if (type === "checkbox" || type === "radio")
    return { type, attributes, values: checked === undefined ? [] : [value ?? "on"] };
  return { type, attributes, values: SILENT.includes(type) || type === "select" ? [] : [value ?? ""] };
}

/** By the order of the tags and not by the tree, as in browsers: a form that opens within a table keeps its fields. */
function formCollector(page: Page): Collector<Form[]> {
  const forms: Attributes[] = [];
  const controls: (Control & { within?: Attributes })[] = [];
  let form: Attributes | undefined;
  /** Takes the text of the open option or textarea. */
  let onText: ((text: string) => void) | undefined;
  let chosen = false;
  let button: Control | undefined;

  function addOption(select: Control, { value, selected }: Attributes): void {
    const multiple = select.attributes.multiple !== undefined;
    if (selected === undefined && (multiple || chosen)) return;
    if (!multiple) select.values = [];
    chosen = true;
    const at = select.values.push(value ?? "") - 1;
    if (value === undefined) onText = (part) => select.values.splice(at, 1, (select.values[at] + part).trim());
  }

  return {
    wants: "form",
    listening: true,
    open(element) {
      onText = undefined;
      if (element.place.shadow) return;
      const { name } = element;
      const attributes: Attributes = Object.fromEntries(
        [...element.written.keys()].map((key) => [key, element.get(key)]),
      );
      const last = controls.at(-1);
      if (button) button.text += ` ${attributes.alt ?? ""} `;
      if (name === "form") form = forms[forms.push(attributes) - 1];
      else if (name === "option" && last?.type === "select") addOption(last, attributes);
      else if (["input", "button", "select", "textarea"].includes(name)) {
        const control = { ...controlOf(name, attributes), within: form };
        controls.push(control);
        chosen = false;
        button = name === "button" ? Object.assign(control, { text: "" }) : undefined;
        if (name === "textarea") onText = (part) => control.values.splice(0, 1, control.values[0] + part);
      }
    },
    text(raw) {
      onText?.(page.textOf(raw));
      if (button) button.text += page.textOf(raw);
    },
    close(name) {
      onText = undefined;
      if (name === "button" || name === "form") button = undefined;
      if (name === "form") form = undefined;
    },
    found() {
      const owned = new Map(forms.map((attributes) => [attributes, [] as Control[]]));
      const byId = new Map(forms.toReversed().map((attributes) => [attributes.id, attributes]));
      for (const control of controls) {
        const owner = control.attributes.form === undefined ? control.within : byId.get(control.attributes.form);
        if (owner) owned.get(owner)?.push(control);
      }
      return [...owned].map(([attributes, own]) => ({
        attributes,
        controls: own,
        base: page.base,
        charset: page.charset,
      }));
    },
  };
}

export const formsOf = (document: Document, encoding?: string): Form[] =>
  new Page(document, encoding).read(formCollector);

/** The names that a person would fill in. */
export const fieldsOf = ({ controls }: Form): string[] => [
  ...new Set(
    controls.flatMap(({ type, attributes }) =>
      type === "hidden" || SILENT.includes(type) ? [] : (attributes.name ?? []),
    ),
  ),
];

/** Tells a form on any page. Its query is left out, since that often names the page to come back to. */
export function markOf(form: Form): string {
  const action = form.attributes.action?.trim();
  return JSON.stringify([action ? URL.parse(action, form.base)?.pathname : "", ...fieldsOf(form).sort()]);
}

/** Disabled ones too, since a button often is until a script sees the fields filled. */
const submitButtons = ({ controls }: Form): Control[] =>
  controls.filter(({ type }) => type === "submit" || type === "image");

function buttonOf({ attributes, text }: Control): Button {
  const { name, value, id, formaction, alt, title, "aria-label": spoken } = attributes;
  const label = (text ?? value)?.trim() || spoken || alt || title || "";
  const hints = [name, text && value, id, formaction?.split("?", 1)[0]].join(" ");
  return { name, value, label, hints, submits: true };
}

/** The form that logs in with these values, and the button to send it by. */
export function formWith(forms: Form[], values: Record<string, string>): LoginForm | undefined {
  const fitting = forms.filter(({ controls }) =>
    Object.keys(values).every((name) => controls.some(({ attributes }) => attributes.name === name)),
  );
  const choice = chooseLogin(
    fitting.map((form) => ({ form, fields: fieldsOf(form).length, buttons: submitButtons(form).map(buttonOf) })),
    values,
  );
  const form = choice?.form.form;
  return form && { ...form, button: submitButtons(form)[choice.button ?? -1]?.attributes };
}

function multipart(entries: [string, string][]): Pick<Submission, "body" | "contentType"> {
  const boundary = randomUUID();
  const parts = entries.map(
    ([name, value]) =>
      `--${boundary}\r\nContent-Disposition: form-data; name="${name.replace(/["\r\n]/g, encodeURIComponent)}"\r\n\r\n${value}\r\n`,
  );
  return { body: `${parts.join("")}--${boundary}--\r\n`, contentType: `multipart/form-data; boundary=${boundary}` };
}

function urlEncoded(entries: [string, string][], charset: string): string {
  if (/^(utf-|replacement)/i.test(charset)) return new URLSearchParams(entries).toString();
  const escaped = (text: string): string => percentEncodeAfterEncoding(charset, text, FORM_ESCAPES, true);
  return entries.map((entry) => entry.map(escaped).join("=")).join("&");
}

/** As if the values were typed and the button pressed. Undefined if the form goes to no http or https URL. */
export function submission(form: LoginForm, pageUrl: string, values: Record<string, string>): Submission | undefined {
  const live = form.controls.filter(({ attributes }) => attributes.disabled === undefined);
  const { button = {} } = form;
  const entries = live.flatMap(({ attributes: { name }, values: own }) =>
    !name || Object.hasOwn(values, name) ? [] : own.map((value): [string, string] => [name, value]),
  );
  entries.push(...Object.entries(values));
  if (button.name && !Object.hasOwn(values, button.name)) entries.push([button.name, button.value ?? ""]);

  const setting = (name: string): string => (button[`form${name}`] ?? form.attributes[name] ?? "").trim();
  const url = setting("action") ? canonicalUrl(setting("action"), form.base) : pageUrl;
  if (!url) return undefined;
  const query = urlEncoded(entries, /utf-?8/i.test(form.attributes["accept-charset"] ?? "") ? "utf-8" : form.charset);
  if (setting("method").toLowerCase() !== "post") return { url: `${url.split("?", 1)[0]}?${query}`, method: "GET" };
  if (/^multipart/i.test(setting("enctype"))) return { url, method: "POST", ...multipart(entries) };
  return { url, method: "POST", body: query, contentType: "application/x-www-form-urlencoded" };
}
