// The TLS options of a MySQL or PostgreSQL URL, as the common clients spell them. Each is honoured or refused.
import { readFileSync } from "node:fs";
import { rootCertificates } from "node:tls";
import amazon from "aws-ssl-profiles";
import { messageOf, UsageError } from "../../errors.ts";
import { isNear } from "../../web/address.ts";

/** From the weakest to the strictest. */
const MODES = ["disable", "prefer", "require", "verify-ca", "verify-full"] as const;
type Mode = (typeof MODES)[number];

export interface Tls {
  mode: Mode;
  /** For `tls.connect`. Checking the host's name is left to the driver. */
  options: { rejectUnauthorized: boolean; ca?: string; cert?: string; key?: string; passphrase?: string };
}

/** As with the servers' own clients, TLS is used if the server has it. */
export const PREFERRED: Tls = { mode: "prefer", options: { rejectUnauthorized: false } };

const AMAZON_NAME = /\.(?:rds|docdb)\.amazonaws\.com$/i;

/**
 * For a URL that asks for nothing. A server on a private network has a certificate of its own making, or none. Across
 * the internet it must prove its name, or the password could go to anyone on the way.
 */
export function defaultTls(hosts: string[]): Tls {
  if (hosts.every(isNear)) return PREFERRED;
  const ca = hosts.every((host) => AMAZON_NAME.test(host)) ? [...amazon.ca, ...rootCertificates].join("\n") : undefined;
  return { mode: "verify-full", options: { rejectUnauthorized: true, ...(ca && { ca }) } };
}

/** Adds what to do to a failure that the default may have caused. */
export const advising =
  ({ mode }: Tls, issuer = "sslrootcert=FILE", any = "sslmode=require", clear = "sslmode=disable") =>
  (error: unknown): never => {
    if (mode === "prefer" || !/certificate|ssl|tls|secure|ECONNRESET/i.test(messageOf(error))) throw error;
    throw new Error(
      `${messageOf(error)}. A server outside your own network must prove its name with TLS. Add ${issuer} to the URL ` +
        `to trust its issuer, or at your own risk ${any} to take any certificate, or ${clear} to do without.`,
    );
  };

type Choices = Record<string, Mode | "on">;
const SWITCH: Choices = { true: "on", 1: "on", false: "disable", 0: "disable" };
const NAMED: Choices = {
  ...{ disable: "disable", disabled: "disable", allow: "prefer", prefer: "prefer", preferred: "prefer" },
  ...{ require: "require", required: "require", "no-verify": "require", "skip-verify": "require" },
  ...{ "verify-ca": "verify-ca", "verify-full": "verify-full", "verify-identity": "verify-full" },
};

/** By name, in lower case and without `-` and `_`. */
const CHOICES: Record<string, Choices> = {
  sslmode: NAMED,
  ssl: { ...SWITCH, ...NAMED },
  tls: { ...SWITCH, ...NAMED },
  usessl: SWITCH,
  requiressl: { true: "on", 1: "on", false: "prefer", 0: "prefer" },
  sslaccept: { strict: "verify-full", "accept-invalid-certs": "require" },
};
const FILES = { sslca: "ca", sslrootcert: "ca", sslcert: "cert", sslkey: "key" } as const;
const ABOUT_TLS = /ssl|tls|cert|crl|cipher|encrypt|secure|verify|trust|unauthori|gssenc|channelbinding|^ca$/;

function read(name: string, file: string): string {
  try {
    return readFileSync(file, "utf8");
  } catch (error) {
    throw new UsageError(`the database URL's ${name} names a file that cannot be read (${messageOf(error)})`);
  }
}

function strictest(asked: (Mode | "on")[], { ca, cert }: Tls["options"]): Mode | undefined {
  if (asked.includes("disable")) {
    if (asked.every((mode) => mode === "disable" || mode === "prefer")) return "disable";
    throw new UsageError("the database URL both asks for TLS and switches it off");
  }
  const named = MODES.findLast((mode) => asked.includes(mode));
  // A bare switch, or a file alone, means what it does for https.
  if (named === undefined) return asked.length || ca || cert ? "verify-full" : undefined;
  if (named === "verify-full") return named;
  return ca ? "verify-ca" : named === "prefer" && asked.includes("on") ? "require" : named;
}

/** Takes them out of `query`, except those named in `keep`. Undefined if they ask for nothing. */
export function takeTls(query: URLSearchParams, keep: (name: string, value: string) => boolean): Tls | undefined {
  const asked: (Mode | "on")[] = [];
  const options: Tls["options"] = { rejectUnauthorized: false };
  let systemCa = false;
  for (const [name, value] of [...query]) {
    const plain = name.toLowerCase().replace(/[-_]/g, "");
    if (keep(name, value) || !ABOUT_TLS.test(plain)) continue;
    query.delete(name);
    if (plain === "sslrootcert" && value === "system") systemCa = true;
    else if (plain === "sslpassword") options.passphrase = value;
    else if (Object.hasOwn(FILES, plain)) options[FILES[plain as keyof typeof FILES]] = read(name, value);
    else {
      const choice = value.toLowerCase().replaceAll("_", "-");
      const mode = Object.entries(CHOICES[plain] ?? {}).find(([word]) => word === choice)?.[1];
      if (!mode) {
        throw new UsageError(
          `cannot honour the database URL's "${name}": use sslmode=${MODES.join(", ")}, and sslrootcert=FILE`,
        );
      }
      asked.push(mode);
    }
  }
  if (!options.cert !== !options.key) {
    throw new UsageError("the database URL's sslcert and sslkey go together; an issuer's certificate is sslrootcert");
  }
  const mode = strictest(systemCa ? [...asked, "verify-full"] : asked, options);
  return mode && { mode, options: { ...options, rejectUnauthorized: mode.startsWith("verify") } };
}
