// Whether a request holds a GraphQL mutation, which is to GraphQL what PUT and DELETE are to HTTP.
import { isCommand, wordsOf } from "./words.ts";

/** An app cannot show its pages without these, and they change no data. */
const KEEPS_SESSION =
  /^(?:\w+ )?(?:(?:refresh|renew|verify|exchange)(?: \w+)? (?:tokens?|session|jwt|auth)|(?:tokens?|session|jwt|auth) (?:refresh|renew|verify))$|^refresh$|^(?:create|start) (?:guest|anonymous) (?:session|token)$/;
/** Strings and comments, which may hold anything, and then names and brackets. */
const TOKEN = /"""[\s\S]*?(?:"""|$)|"(?:[^"\\\n]|\\.)*"?|#.*|[@$]?\w+(?:\s{0,9}:)?|[{}()]/g;
const MULTIPART_OPERATIONS = /; name="operations"\r\n(?:.+\r\n)?\r\n(.*)/;

interface Operation {
  query?: unknown;
  operationName?: unknown;
}

/** The top fields of the mutation that a document runs: all its mutations, unless one operation is named. */
function mutatedBy(document: string, wanted: unknown): string[] {
  const fields: string[] = [];
  let head: string[] = [];
  let [braces, parentheses] = [0, 0];
  for (const [token] of document.matchAll(TOKEN)) {
    if (token === "(" || token === ")") parentheses += token === "(" ? 1 : -1;
    else if (parentheses > 0 || /^["#@$]|:$/.test(token)) continue;
    else if (token === "{") braces++;
    else if (token === "}") head = --braces === 0 ? [] : head;
    else if (braces === 0) head.push(token);
    else if (braces === 1 && head[0] === "mutation" && (!wanted || !head[1] || head[1] === wanted)) fields.push(token);
  }
  return fields;
}

function operationsIn(url: string, body: string): Operation[] {
  const inUrl = Object.fromEntries(new URL(url).searchParams);
  try {
    return [inUrl, JSON.parse(MULTIPART_OPERATIONS.exec(body)?.[1] ?? body)].flat();
  } catch {
    return [inUrl, { query: body }, Object.fromEntries(new URLSearchParams(body))];
  }
}

/** A persisted operation is sent without its text, so only its name can tell. */
function namesMutation(name: string): boolean {
  const words = wordsOf(name);
  return (
    isCommand(words) || /^(?:create|update|delete|remove|add|set|mark|save|toggle) (?!.*query$)|\bmutation$/.test(words)
  );
}

/** Whether it is GraphQL that shows its text, so that `mutationIn` can tell for sure. */
export const showsQuery = (url: string, body: string): boolean =>
  operationsIn(url, body).some(
    (each) => typeof each?.query === "string" && /^\s*(?:query\b[^{]*|fragment\b[^{]*)?\{\s*\w/.test(each.query),
  );

/** The name of what the request would change, if anything. */
export function mutationIn(url: string, body: string): string | undefined {
  if (!/mutation|operationName/.test(url + body)) return undefined;
  return operationsIn(url, body)
    .flatMap((operation) => {
      const { query, operationName: name } = operation ?? {};
      if (typeof query === "string") return mutatedBy(query, name);
      return typeof name === "string" && namesMutation(name) ? name : [];
    })
    .find((name) => !KEEPS_SESSION.test(wordsOf(name).replace(/ mutation$/, "")));
}
