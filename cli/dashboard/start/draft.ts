// What the form for a new crawl holds. It may have a password anywhere, so it lives in memory and nowhere else.

/** By the name of each field. One that is empty or not ticked is left out. A secret's name has `$` before it. */
export type Draft = Partial<Record<string, string>>;

/** It outlives a step to another view. */
export const held: { draft: Draft } = { draft: {} };

export const CHECKS = {
  images: "Save images",
  assets: "Save styles, scripts and media",
  sitemaps: "Read sitemaps",
  external: "Check external links",
  anchors: "Check anchors",
};

/** No URL starts with a brace, or has a space or the line's end after its first colon. */
export const isSpec = (text = ""): boolean => /^\s*(?:\{|seeds\s*:|["']?[\w$]+["']?\s*:(?:\s|$))/m.test(text);

const SCHEME = /^https?:\/\//i;

/** A space in a path, and a comma in a query, belong to their URL. */
function beginsAnother(url: string, gap: string, word: string): boolean {
  if (SCHEME.test(word)) return /\s/.test(gap) || !url.includes("?");
  const isBareHost = /^[^/?]+\/?$/.test(url.replace(SCHEME, ""));
  const isListed = /[,;]\s/.test(gap) && /^[\w.-]+\.[a-z]{2,}\b/i.test(word);
  return isBareHost || (isListed && (word.includes("/") || !SCHEME.test(url)));
}

export function urlsIn(text = ""): string[] {
  const urls: string[] = [];
  for (const [, gap = "", word = ""] of text.matchAll(/([,;\s]*)([^,;\s]+|$)/g)) {
    const last = urls.at(-1);
    if (!word) break;
    if (last === undefined || gap.includes("\n") || beginsAnother(last, gap, word)) urls.push(word);
    else urls[urls.length - 1] = last + gap + word;
  }
  return urls;
}

export const secretNames = (text = ""): string[] => [...new Set(text.match(/(?<=(?<!\$)\$\{)[A-Za-z_]\w*(?=\})/g))];

/** A spec goes to the server as it is typed, since parsing it here would round its big integers. */
export function requestOf(draft: Draft): object {
  const { text, loginUrl, userField = "username", user = "", passwordField = "password", password = "" } = draft;
  const plain = ["label", "depth", "maxPages", "delay", "scope", "render"].map((name) => [name, draft[name]?.trim()]);
  return {
    text: isSpec(text) ? text : JSON.stringify({ seeds: urlsIn(text) }),
    secrets: Object.fromEntries(secretNames(text).map((name) => [name, draft[`$${name}`]])),
    settings: {
      ...Object.fromEntries([...plain, ...Object.keys(CHECKS).map((name) => [name, draft[name] && true])]),
      external: draft.external && "check",
      login: loginUrl && { url: loginUrl.trim(), form: { [userField]: user, [passwordField]: password } },
    },
  };
}

/** A guess at what a login page calls its two fields. */
export function loginFieldsIn(html: string): Draft {
  const inputs = (html.match(/<input\b(?:"[^"<]*"|[^<>"])*>/gi) ?? []).map((tag) => {
    const [name, type = "text"] = ["name", "type"].map(
      (key) => RegExp(`\\s${key}=["']?([^"'\\s>]+)`, "i").exec(tag)?.[1],
    );
    const unescaped = name?.replace(/&#(x?[\da-f]+);/gi, (_, code) => String.fromCharCode(Number(`0${code}`)));
    return { name: unescaped, type: type.toLowerCase() };
  });
  const at = inputs.findIndex(({ type }) => type === "password");
  const user = inputs.slice(0, Math.max(at, 0)).findLast(({ type }) => ["text", "email", "tel"].includes(type));
  return { userField: user?.name, passwordField: inputs[at]?.name };
}
