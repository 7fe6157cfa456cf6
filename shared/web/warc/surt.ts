// The key under which pywb looks a URL up in a CDXJ index. Many spellings of a URL share one.

const ESCAPE = /%([\da-f]{2})/gi;
/** pywb has no such limit, but each round is a pass over the URL. */
const MAX_NESTED_ESCAPES = 32;
/** ASP.NET's session, as a folder above the page. */
const SESSION_FOLDER = /\/\((?:[a-z\d]{24}|(?:[a-z]\([a-z\d]{24}\))+)\)(?=\/[^?]+\.aspx)/;
/** Each goes with the `&` after it, and leaves the one before it. A name may be the end of a longer one. */
const SESSION_PARAMETERS = [
  ...["jsessionid", "phpsessid", "sid"].map((name) => `${name}=[a-z\\d]{32}`),
  "aspsessionid[a-z]{8}=[a-z]{24}",
  "cfid=[^&]+&cftoken=[^&]+",
].map((parameter) => new RegExp(`^(.*)${parameter}(?:&|$)`));

/** Gives a byte in each character. */
function unescaped(text: string): string {
  let bytes = Buffer.from(text).toString("latin1");
  for (let round = 0; round < MAX_NESTED_ESCAPES && bytes.search(ESCAPE) >= 0; round++) {
    bytes = bytes.replace(ESCAPE, (_, hex) => String.fromCharCode(Number.parseInt(hex, 16)));
  }
  return bytes;
}

const escapedInLowerCase = (bytes: string): string =>
  bytes.replace(/[^!-~]|[#%]/g, (byte) => `%${byte.charCodeAt(0).toString(16).padStart(2, "0")}`).toLowerCase();

function pathKey(path: string): string {
  const kept: string[] = [];
  for (const segment of unescaped(path).split("/").slice(1)) {
    if (segment === ".." && kept.length) kept.pop();
    else if (segment !== ".") kept.push(segment);
  }
  return escapedInLowerCase(`/${kept.filter(Boolean).join("/")}`).replace(SESSION_FOLDER, "");
}

function queryKey(query: string): string {
  const plain = SESSION_PARAMETERS.reduce(
    (text, session) => text.replace(session, "$1"),
    escapedInLowerCase(unescaped(query)),
  );
  // By name, then by value: a space sorts before all that is left in a name, whereas `=` does not.
  const sortable = plain.split("&").map((parameter) => parameter.replace("=", " "));
  return sortable.sort().join("&").replaceAll(" ", "=");
}

/** In ASCII, with no space. */
export function surtOf(address: string): string {
  const { hostname, port, pathname, search } = new URL(address);
  const labels = hostname
    .replace(/[[\]]/g, "")
    .replace(/^www\d*\.(?=.)/, "")
    .split(".");
  const host = labels.filter(Boolean).reverse().join(",");
  const query = queryKey(search.slice(1));
  return `${host}${port && `:${port}`})${pathKey(pathname)}${query && `?${query}`}`;
}
