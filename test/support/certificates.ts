// Makes a CA and its certificates, so that the repository holds no private key and nothing that can expire.
import { generateKeyPairSync, randomBytes, sign } from "node:crypto";
import { isIPv4 } from "node:net";

const hex = (text) => Buffer.from(text, "hex");
function der(tag, ...parts) {
  const body = Buffer.concat(parts);
  const size = body.length;
  const length = size < 128 ? [size] : size < 256 ? [0x81, size] : [0x82, size >> 8, size & 255];
  return Buffer.concat([Buffer.from([tag, ...length]), body]);
}
const sequence = (...parts) => der(0x30, ...parts);
const commonName = (name) => sequence(der(0x31, sequence(hex("0603550403"), der(0x0c, Buffer.from(name)))));
const inDays = (days) => {
  const digits = new Date(Date.now() + days * 86_400_000).toISOString().replace(/\D/g, "");
  return der(0x17, Buffer.from(`${digits.slice(2, 14)}Z`));
};
const altName = (host) =>
  isIPv4(host) ? der(0x87, Buffer.from(host.split(".").map(Number))) : der(0x82, Buffer.from(host));
const newKeys = () => generateKeyPairSync("ec", { namedCurve: "P-256" });

const ECDSA_SHA256 = sequence(hex("06082a8648ce3d040302"));
const IS_A_CA = sequence(hex("0603551d130101ff"), der(0x04, sequence(hex("0101ff"))));

const issuerAt = (url) =>
  sequence(
    hex("06082b06010505070101"),
    der(0x04, sequence(sequence(hex("06082b06010505073002"), der(0x86, Buffer.from(url))))),
  );

/** Signs `subject`'s key. `options.issuerUrl` is where it says that the signer's certificate lies. */
function certificate(signer, subject, extension, { days = 10, issuerUrl } = {}) {
  const signed = sequence(
    hex("a003020102"),
    der(0x02, Buffer.from([1]), randomBytes(8)),
    ECDSA_SHA256,
    commonName(signer.name),
    sequence(inDays(-10), inDays(days)),
    commonName(subject.name),
    subject.publicKey.export({ type: "spki", format: "der" }),
    der(0xa3, sequence(extension, ...(issuerUrl ? [issuerAt(issuerUrl)] : []))),
  );
  const whole = sequence(signed, ECDSA_SHA256, der(0x03, Buffer.from([0]), sign("sha256", signed, signer.privateKey)));
  return `-----BEGIN CERTIFICATE-----\n${whole.toString("base64").replace(/.{64}(?!$)/g, "$&\n")}\n-----END CERTIFICATE-----\n`;
}

/** A root, or with `signer` a CA below it. */
export function createAuthority(signer = undefined, options = undefined) {
  const own = { name: `Test CA ${randomBytes(4).toString("hex")}`, ...newKeys() };
  return {
    ca: certificate(signer ?? own, own, IS_A_CA, options),
    delegate: (options) => createAuthority(own, options),
    /** Options for a TLS server. Negative `days` make a certificate that has expired. */
    issue(hosts, days = 10, issuerUrl = undefined) {
      const server = { name: "server", ...newKeys() };
      const names = sequence(hex("0603551d11"), der(0x04, sequence(...hosts.map(altName))));
      return {
        cert: certificate(own, server, names, { days, issuerUrl }),
        key: server.privateKey.export({ type: "pkcs8", format: "pem" }),
      };
    },
  };
}
