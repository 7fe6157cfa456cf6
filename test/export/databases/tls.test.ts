import assert from "node:assert/strict";
import { test } from "node:test";
import amazon from "aws-ssl-profiles";
import { defaultTls } from "../../../shared/export/databases/tls.ts";

test("by default, a server outside the user's own network must prove its name", () => {
  const near = ["localhost", "127.0.0.1", "[::1]", "10.0.0.5", "db", "db.internal", "nas.local", "/run/postgresql", ""];
  for (const host of near) assert.equal(defaultTls([host]).mode, "prefer", host);
  const verified = { mode: "verify-full", options: { rejectUnauthorized: true } };
  for (const host of ["db.example.com", "localhost.example.com", "8.8.8.8", "[2606:4700::1]"])
    assert.deepEqual(defaultTls(["localhost", host]), verified, host);
  assert.ok(defaultTls(["shop.abc.eu-west-1.rds.amazonaws.com"]).options.ca.includes(amazon.ca[0]));
});
