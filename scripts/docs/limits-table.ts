// Every fixed limit that a user can meet. `{path NAME}` stands for a constant, and `path` is any part of its file's path.

const REFUSED = "The spec is refused.";
const COMPLEX = "The page fails as `too-complex`.";
const REST = "The rest is left out, with a warning.";
const LEFT_OUT = "It is left out, and named on stderr.";

export const LIMITS: Record<string, [what: string, most: string, beyond: string][]> = {
  Specs: [
    ["a spec as a file or an HTTP body", "{spec/limits MAX_SPEC_BYTES}", REFUSED],
    ["a seeds file, or a spec with its aliases and seeds files read in", "{spec/limits MAX_EXPANDED_BYTES}", REFUSED],
    [
      "seeds",
      "{spec/limits MAX_SEEDS}; a seeds file may have twice as many lines, and 20 times as many cells",
      REFUSED,
    ],
    ["nesting of lists and mappings", "{spec/limits MAX_SPEC_NESTING} levels", REFUSED],
    ["YAML aliases", "{spec/limits MAX_ALIASES}", REFUSED],
    ["globs in a list, proxies, rules, a rule's fields, a form's entries", "{spec/limits MAX_ENTRIES}", REFUSED],
    ["headers in one mapping", "{spec/limits MAX_HEADERS}", REFUSED],
    ["a glob, selector, JSONPath, name or `saveAs`", "{spec/limits MAX_PATTERN_LENGTH} characters", REFUSED],
    ["any other text", "{spec/limits MAX_TEXT_LENGTH} characters", REFUSED],
    [
      "a request's loops",
      "{spec/limits MAX_LOOP_VARIABLES} variables, {spec/limits MAX_LOOP_VALUES} values in a list, {spec/limits MAX_COMBINATIONS} requests",
      REFUSED,
    ],
    [
      "a request's body, or a login's values",
      "{spec/limits MAX_REQUEST_BYTES}",
      `${REFUSED} If a variable did it, the request is skipped.`,
    ],
    ["a variable's value in `saveAs`", "{spec/template MAX_NAME_PART} characters", "It is cut."],
  ],
  Fetching: [
    ["a URL", "{web/url MAX_URL_LENGTH} characters", "It is skipped as `url-too-long`."],
    ["redirects in a row", "{rules/offers MAX_REDIRECTS}", "The URL fails as `too-many-redirects`."],
    ["an answer's headers", "{web/http MAX_HEADER_BYTES}", "The URL fails as `bad-response`."],
    ["stacked content codings", "{web/http MAX_CODINGS}", "The URL fails as `bad-response`."],
    ["a line between chunks", "{web/http MAX_LINE_BYTES}", "The URL fails as `bad-response`."],
    ["robots.txt", "{web/robots ROBOTS_MAX_BYTES}", "The rest is not read."],
    ["redirects of robots.txt", "{fetch/robots MAX_REDIRECTS}", "Everything is allowed."],
    ["`Crawl-delay`", "{crawl/ MAX_LINK_DELAY} s", "Only seeds are fetched, and links are skipped as `robots`."],
    [
      "a pause that a host asks for",
      "{rules/rate-limit MAX_QUOTA_PAUSE_MS}; with a 5xx, {rules/rate-limit MAX_PAUSE_MS}",
      "The host is not asked again, and its other URLs fail as `retry-after`.",
    ],
    [
      "the wait before another try",
      "{rules/retries MAX_BACKOFF_MS}, times a random factor of 1 to 2",
      "It grows no further.",
    ],
    ["the gap that a host's refusals bring about", "{rules/pace MAX_GAP_MS}", "It grows no further."],
    [
      "a cookie",
      "{web/cookies MAX_COOKIE_BYTES}, and {web/cookies MAX_AGE_MS}",
      "A larger one is ignored, and a longer life is shortened.",
    ],
    ["one host's cookies", "{web/cookies MAX_JAR_BYTES}", "The oldest are dropped."],
    [
      "large bodies in one process's memory",
      "{web/http DEFAULT_MEMORY_BYTES}",
      "Downloads pause until others are stored.",
    ],
    ["open sockets", "{web/http MAX_SOCKETS}, and what `ulimit -n` allows", "Requests wait."],
    ["addresses tried for one host", "{dial/tcp MAX_ADDRESSES}", "The others are not tried."],
    ["a webhook's answer", "{control/announce TIMEOUT_MS}", "It is tried again."],
    ["warnings in a status", "{warnings/gather MAX_WARNINGS}", "The warning `more` counts the rest."],
  ],
  "Reading pages": [
    [
      "a notice of maintenance or an error",
      "{gist/ NOTICE_CHARS} characters beside menus, in a page of {gist/ MAX_FRAME_BYTES}",
      "It counts as a real page.",
    ],
    [
      "a page's distinct links, and likewise its images or the links that a hook adds",
      "{scan/links MAX_LINKS}",
      `${REST} A hook's page fails.`,
    ],
    ["a title", "{html/ MAX_TITLE_LENGTH} characters", "It is cut."],
    ["the place of a `meta` charset", "{web/charset MAX_META_OFFSET} bytes in", "It is not seen."],
    ["a tag's attributes", "{web/tags MAX_ATTRIBUTES}", "The rest are not seen."],
    [
      "nesting of markup",
      "{html/syntax MAX_DEPTH} levels",
      "HTML is flattened, as browsers do. XML fails as `too-deep`.",
    ],
    [
      "a sitemap",
      "{web/sitemap MAX_SITEMAP_BYTES} unpacked, {web/sitemap MAX_SITEMAP_URLS} URLs, {web/sitemap MAX_SITEMAP_DEPTH} levels",
      REST,
    ],
    ["a page's anchors", "{scan/anchors MAX_ANCHORS}", "Its fragments are not checked, and its record has a warning."],
    ["a chain of imports in style sheets or modules", "{rules/offers MAX_IMPORTS} files", "The rest is not fetched."],
  ],
  "Rules and hooks": [
    [
      "the time for a page's rules and hooks",
      "{threads/time-limit MAX_SECONDS} s, or `timeout` if that is less",
      "The page fails as `too-slow` or `hook`.",
    ],
    [
      "the memory for a page's rules and hooks",
      "{threads/memory MOST_MB} MB. On AWS, hooks get a third of the function's free memory, and rules three fifths",
      "The page fails.",
    ],
    [
      "items from one answer",
      "{fields/read MAX_ITEMS}, of {fields/read MAX_ITEMS_LENGTH} characters together",
      "The page fails as `too-many-items` or `hook`.",
    ],
    [
      "nesting of JSON, or of a hook's item",
      "{spec/json MAX_JSON_DEPTH} levels",
      "The page fails as `too-deep` or `hook`.",
    ],
    ["JSON", "{spec/json MAX_JSON_VALUES} values, and {spec/json MAX_INTEGER_DIGITS} digits in an integer", COMPLEX],
    [
      "markup",
      "{extract/ MAX_MARKUP_LENGTH} characters, {html/tree MAX_ELEMENTS} elements, {html/tree MAX_STEPS} parser steps",
      COMPLEX,
    ],
    ["a table", "{auto/grid MAX_COLUMNS} columns, and {auto/grid MAX_PLACES} cells with its spans filled", COMPLEX],
    [
      "microdata",
      "{fields/microdata MAX_NESTING} levels, {fields/microdata MAX_STEPS} elements, {fields/microdata MAX_TEXT_LENGTH} characters",
      COMPLEX,
    ],
    ["text that is read as a type", "{extract/values MAX_VALUE_LENGTH} characters", "The value is `null`."],
    [
      "pages that `try` searches for a rule's match",
      "{control/try MAX_SEARCHED_PAGES}",
      "Name the page after the spec file.",
    ],
    [
      "pages that `learn` reads",
      "{learn-live MAX_PAGES} from the site. Of a crawl, {learn-stored MAX_NAMED} that examples name and {learn-stored MAX_PAGES} others",
      "The rest are not read.",
    ],
    [
      "examples for `learn`",
      "{service/lesson MAX_EXAMPLES}, of {service/lesson MAX_FIELDS} fields, in a file of {examples-file MAX_BYTES}",
      "Further examples are not used, and a larger file is refused.",
    ],
    ["the time for `learn`", "{service/lesson MAX_SECONDS} s", "It gives up."],
  ],
  Rendering: [
    [
      "a page's own requests",
      "{browser/limits MAX_REQUESTS}, with {browser/limits MAX_REQUEST_BYTES} of bodies",
      "The rest are refused, with a warning.",
    ],
    ["all views of one page", "{syntax/views MAX_VIEWS_CHARACTERS} characters", "Clicking ends, with a warning."],
    ["clicks on one control", "{browser/limits MAX_CLICKS}", "Clicking ends, with a warning."],
    [
      "all that scrolling and clicking show",
      "{browser/limits MAX_MERGED_CHARACTERS} characters of HTML",
      "They end, with a warning.",
    ],
    [
      "the DOM",
      "{browser/limits MAX_DOM_CHARACTERS} characters, {browser/limits MAX_DOM_ELEMENTS} elements",
      "The page fails as `render`.",
    ],
    [
      "a tab's memory",
      "{browser/limits TAB_MEMORY_MB} MB; on AWS a quarter of the function's",
      "The page fails as `render`.",
    ],
    [
      "the width that a grid is given for its columns",
      "{browser/limits MAX_GRID_WIDTH} more pixels",
      "It is read in strips, with a warning.",
    ],
    ["a screenshot's height", "{browser/limits MAX_SCREENSHOT_HEIGHT} pixels", "It is cut, with a warning."],
    ["a page's reloads of itself", "{browser/limits MAX_RELOADS}", "It is recorded as a redirect to itself."],
    ["open tabs", "{browser/limits MAX_TABS}", "Further pages wait."],
  ],
  Logins: [
    [
      "pages that a worker also asks for as a guest, to confirm a session",
      "{session/confirm MAX_COMPARED}",
      "Only one page in {session/confirm SAMPLED} is checked.",
    ],
    [
      "a login with its further tries",
      "{features/session LOGIN_MS}, of which {features/session BROWSER_MS} in the browser",
      "It fails.",
    ],
    ["`cookies`", "{spec/limits MAX_COOKIES} of {check-login MAX_COOKIE_BYTES} each", REFUSED],
    ["web storage", "{spec/limits MAX_STORAGE_CHARACTERS} characters", "The login fails, or the spec is refused."],
    [
      "other sites whose cookies a session keeps",
      "{features/session MAX_SITES}",
      "Those that set one longest ago lose theirs.",
    ],
  ],
  Markdown: [
    ["the time for a page or a document", "{export/markdown DOCUMENT_SECONDS} s", LEFT_OUT],
    [
      "a document",
      "{export/markdown MAX_DOCUMENT_BYTES}, and {export/markdown DOCUMENT_MEGABYTES} MB of memory",
      LEFT_OUT,
    ],
    ["an XML part of a docx", "{docx/ MAX_PART_BYTES} unpacked, {docx/ MAX_DEPTH} levels", LEFT_OUT],
    ["a PDF", "{pdf/ MAX_PDF_PAGES} pages", REST],
    ["a page or a text file", "{shared/markdown MAX_MARKDOWN_SOURCE} characters", REST],
    ["lists, quotes and tables in each other", "{markdown/blocks MAX_NESTING} levels", "They are written flat."],
    ["a `description`", "{markdown/blocks MAX_DESCRIPTION} characters", "It is cut."],
  ],
  "Changes and search": [
    [
      "pages that a series remembers while it cannot see them",
      "{features/compare MAX_UNSEEN_PAGES}, each for {features/compare MAX_UNSEEN_CRAWLS} crawls",
      "They are forgotten.",
    ],
    ["changed lines in a patch", "{features/compare MAX_EDITS}", "The patch replaces the whole text."],
    ["other crawls that `--sync` consults", "{export/held MAX_READ}", "The others are not read."],
    [
      "a query",
      "{service/search MAX_QUERY_CHARACTERS} characters, {features/search MAX_TERMS} terms",
      "A longer one is refused, and only the rarest terms count.",
    ],
    ["hits", "{service/search MAX_HITS}", "A larger limit is refused."],
    ["what is indexed of one page", "{features/search MAX_INDEXED_CHARACTERS} characters", "The rest is not found."],
    ["an answer of an MCP tool", "{cli/mcp MAX_ANSWER} characters", "It comes in parts."],
  ],
  Exports: [
    ["a file's name", "{common/names MAX_NAME_BYTES}", "It is cut, and keeps its extension."],
    ["a file's folders", "{common/names MAX_FOLDERS_BYTES}", "The rest are joined into its name."],
    [
      "the styles of a page's shadow trees in a mirror",
      "{html/copy/ MAX_STYLE_CHARACTERS} characters",
      "The rest are left out.",
    ],
    ["the wait for a database server", "{export/databases CONNECT_MS}", "The export fails."],
    ["nesting in MongoDB", "{databases/mongodb MAX_NESTING} levels", "What lies deeper is JSON text."],
    [
      "broken links in the report",
      "{export/report MAX_BROKEN}, with {export/report MAX_HOLDERS} pages each and {export/report MAX_ALL_HOLDERS} in all",
      "The rest are counted. `export links` has them all.",
    ],
    ["redirect chains in the report", "{export/report MAX_CHAINS}", "The rest are counted."],
  ],
  "The HTTP API": [
    [
      "items that a list with `spec` extracts",
      "{shared/service MAX_EXTRACTED}",
      "The list ends. The download has them all.",
    ],
    ["one answer of a list", "{api/ MAX_LIST_BYTES}, and {api/ SCAN_MS} of reading", "It ends early, with a `next`."],
    ["pages counted in one call for histograms", "{api/ MAX_COUNTED}", "It ends early, with a `cursor`."],
    ["a filter's text", "{api/ MAX_FILTER_LENGTH} characters", "The answer is 400."],
    ["converting one document", "{api/ DOCUMENT_SECONDS} s", "Its row has an `error`."],
    ["one row, on AWS", "{api/ MAX_LAMBDA_ELEMENT_BYTES}", "The answer is 422, and its `next` passes over the row."],
    [
      "an export, report, DOM or screenshot, on AWS",
      "{api/ MAX_LAMBDA_BYTES}",
      "The answer is 422, and names the command to run.",
    ],
    ["one call, on AWS", "{api/ MAX_LAMBDA_MS}", "The answer is 422, and names the command to run."],
    ["a stored body, on AWS", "{api/ MAX_DIRECT_BODY_BYTES}", "The answer is a 303 to a short-lived S3 address."],
    ["crawls that `serve` runs at once", "{cli/server MAX_RUNNING}", "The others wait their turn."],
  ],
};
