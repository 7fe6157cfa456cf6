// The limits of a spec's size. The ranges of its numbers are in schema.ts.

/** Of a spec as text: a file, an HTTP body or a message. */
export const MAX_SPEC_BYTES = 4 * 2 ** 20;
/** Of a spec with its aliases expanded and its seeds files read in, and of one seeds file. */
export const MAX_EXPANDED_BYTES = 64 * 2 ** 20;
/** Of lists and mappings, which leaves room for 20 levels of `then`. */
export const MAX_SPEC_NESTING = 64;
export const MAX_ALIASES = 1000;
export const MAX_SEEDS = 500_000;
export const MAX_LOOP_VALUES = 100_000;
export const MAX_LOOP_VARIABLES = 10;
/** Of the requests that one rule's loops multiply to. */
export const MAX_COMBINATIONS = 10 ** 15;
/** Of globs, proxies, rules, fields and form entries. */
export const MAX_ENTRIES = 1000;
export const MAX_COOKIES = 10_000;
export const MAX_HEADERS = 100;
/** Of a header's value, a URL template or any other text that has no limit of its own. */
export const MAX_TEXT_LENGTH = 65_536;
/** Of a selector, JSONPath, glob, name or `saveAs`. */
export const MAX_PATTERN_LENGTH = 1024;
/** Of a request's body. It is part of the page record, which must fit a DynamoDB item. */
export const MAX_REQUEST_BYTES = 128 * 1024;

/** Of what a session keeps in web storage. */
export const MAX_STORAGE_CHARACTERS = 1_000_000;
export const MAX_BODY_BYTES = 256 * 2 ** 20;
/** In seconds. */
export const MAX_TIMEOUT = 600;
