// Finds the certificates that a server left out, at the addresses that each names for its issuer (RFC 5280, 4.2.2.1).
import { X509Certificate } from "node:crypto";
import { readFileSync } from "node:fs";
import * as tls from "node:tls";
import { resolveLocation } from "../../location.ts";
import { headerOf } from "../../types.ts";
import { type Download, unknownIssuer } from "./tls-failure.ts";

const MAX_MISSING = 3;
const MAX_ADDRESSES = 2;
const MAX_REDIRECTS = 2;
const MAX_FILE_BYTES = 65_536;
const MAX_IN_FILE = 16;

const PEM = /-----BEGIN CERTIFICATE-----[^-]+-----END CERTIFICATE-----/g;
/** How a certificate starts in DER, alone or inside a PKCS #7 bundle: two sequences, then version 3. */
// biome-ignore lint/suspicious/noControlCharactersInRegex: they are bytes of DER
const DER = /0\x82..0(?:\x81.|\x82..)\xa0\x03\x02\x01\x02/gs;

function parsed(candidates: (string | Buffer)[]): X509Certificate[] {
  return candidates.flatMap((candidate) => {
    try {
      return new X509Certificate(candidate);
    } catch {
      return [];
    }
  });
}

function extraRoots(): string {
  try {
    return readFileSync(process.env.NODE_EXTRA_CA_CERTS ?? "", "latin1");
  } catch {
    // Node has warned of a file that it could not read.
    return "";
  }
}

/** What Node trusts, or else `ca`. Only from version 22.15 on does it tell that itself. */
export function knownRoots(ca: string | undefined): X509Certificate[] {
  const told = (tls as { getCACertificates?: () => string[] }).getCACertificates?.() ?? [];
  const all = ca ?? (told.length > 0 ? told : [...tls.rootCertificates, extraRoots()]).join("\n");
  return parsed(all.match(PEM) ?? []);
}

function certificatesIn(file: Buffer): X509Certificate[] {
  const text = file.toString("latin1");
  const found =
    text.match(PEM) ??
    [...text.matchAll(DER)].map(({ index }) => file.subarray(index, index + 4 + file.readUInt16BE(index + 2)));
  return parsed(found.slice(0, MAX_IN_FILE));
}

const signs = (issuer: X509Certificate, subject: X509Certificate): boolean =>
  subject.checkIssued(issuer) && subject.verify(issuer.publicKey);

async function downloadFile(address: string, download: Download): Promise<Buffer> {
  for (let url = address, hop = 0; ; hop++) {
    const reply = await download(url, MAX_FILE_BYTES);
    if ("reason" in reply) {
      throw unknownIssuer(`its issuer's certificate could not be fetched (${reply.reason})`, reply.transient);
    }
    const { status, headers, body } = reply;
    if (status === 200) return body;
    const location = status > 300 && status < 400 && hop < MAX_REDIRECTS && headerOf(headers, "location");
    const next = location && resolveLocation(location, url);
    if (!next) {
      throw unknownIssuer(`its issuer's certificate could not be fetched (${status})`, status >= 500 || status === 429);
    }
    url = next;
  }
}

async function issuerOf(subject: X509Certificate, download: Download): Promise<X509Certificate> {
  const addresses = subject.infoAccess?.match(/(?<=^CA Issuers - URI:)https?:\/\/\S+$/gim) ?? [];
  let fault: unknown = unknownIssuer("its issuer is unknown");
  for (const address of addresses.slice(0, MAX_ADDRESSES)) {
    try {
      const offered = certificatesIn(await downloadFile(address, download));
      // OpenSSL would take one that issued itself for a root.
      const issuer = offered.find((one) => one.ca && !one.checkIssued(one) && signs(one, subject));
      if (issuer) return issuer;
    } catch (error) {
      fault = error;
    }
  }
  throw fault;
}

/** What `sent` lacks, up to and with one of `roots`, each signed by the next. Rejects if it leads to none. */
export async function completeChain(
  sent: X509Certificate[],
  roots: X509Certificate[],
  download: Download,
): Promise<X509Certificate[]> {
  const fetched: X509Certificate[] = [];
  for (let top = sent.at(-1); top; top = fetched.at(-1)) {
    const subject = top;
    const root = roots.find((one) => signs(one, subject));
    if (root) return [...fetched, root];
    if (fetched.length === MAX_MISSING) break;
    fetched.push(await issuerOf(subject, download));
  }
  throw unknownIssuer("its issuer is unknown");
}
