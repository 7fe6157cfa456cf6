import type { WebStorage } from "../../../browser/types.ts";
import type { StoredCookie } from "../../../web/cookies.ts";

/** A page that may show whether the session lasts, with its marks as a member's page: see `marks.ts`. */
export interface ReferencePage {
  key: string;
  url: string;
  marks: number;
  /** Its marks as a guest's page, once they are known to be fewer. */
  guest?: number;
}

/** What a login gives. */
export interface Credentials {
  /** By site. They take the place of the spec's cookies for that site. */
  jars: [site: string, cookies: StoredCookie[]][];
  token?: string;
  storage?: WebStorage;
  /** Where the login's `url` led to its form. */
  formUrl?: string;
  /** The mark of that form, unless the site also shows it to members. */
  form?: string;
  /** The page after the login had no link to a login, so a page that has one may be a guest's. */
  hidesLogin?: boolean;
  /** One for each host and way of seeing it. At first, the page at which the login ended. */
  views?: ReferencePage[];
  /** There is a cookie that guests do not get, but the site has so far shown nothing that they are not shown. */
  unconfirmed?: true;
}
