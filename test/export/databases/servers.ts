// Real database servers from PATH, on loopback, with a user and a password.
import { execFileSync, spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { chownSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { tmpdir, userInfo } from "node:os";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { MongoClient } from "mongodb";
import { createConnection } from "mysql2/promise";
import pg from "pg";
import { createAuthority } from "../../support/certificates.ts";

export const PASSWORD = "s3cret/p@ss";
const USER = `weaver:${encodeURIComponent(PASSWORD)}`;

export async function freePort() {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address();
  await once(server.close(), "close");
  return port;
}

/** Runs the server until `connect` succeeds. */
async function start(program, args, dir, connect, { signal = "SIGKILL", ...options } = {}) {
  const child = spawn(program, args, options);
  let log = "";
  for (const stream of [child.stdout, child.stderr]) stream.on("data", (data) => (log = (log + data).slice(-4000)));
  await once(child, "spawn");
  const exited = once(child, "exit");
  const stop = async () => {
    child.kill(signal);
    await exited;
    rmSync(dir, { recursive: true, force: true });
  };
  let refusal = "";
  for (const deadline = Date.now() + 60_000; child.exitCode === null && Date.now() < deadline; await sleep(200)) {
    const client = await connect().catch((error) => {
      refusal = error.message;
    });
    if (client) return { client, stop };
  }
  await stop();
  throw new Error(`${program} did not start: ${refusal}\n${log}`);
}

/** With `offersTls` it takes connections with TLS and without. */
export async function startMongodb({ offersTls = false } = {}) {
  const [dir, port] = [mkdtempSync(path.join(tmpdir(), "orbweaver-mongodb-")), await freePort()];
  const args = ["--dbpath", dir, "--bind_ip", "127.0.0.1", "--port", `${port}`, "--auth", "--nounixsocket"];
  if (offersTls) {
    const { ca, issue } = createAuthority();
    const { cert, key } = issue(["another.example"]);
    for (const [name, pem] of Object.entries({ ca, own: `${cert}\n${key}` })) writeFileSync(`${dir}/${name}.pem`, pem);
    args.push("--tlsMode=allowTLS", `--tlsCertificateKeyFile=${dir}/own.pem`, `--tlsCAFile=${dir}/ca.pem`);
    args.push("--tlsAllowConnectionsWithoutCertificates");
  }
  const { client: first, stop } = await start("mongod", args, dir, () =>
    MongoClient.connect(`mongodb://127.0.0.1:${port}`, { serverSelectionTimeoutMS: 500 }),
  );
  await first.db("admin").command({ createUser: "weaver", pwd: PASSWORD, roles: ["root"] });
  await first.close();
  const url = `mongodb://${USER}@127.0.0.1:${port}/shop?authSource=admin`;
  const client = await MongoClient.connect(url);
  return { url, db: client.db(), stop: () => client.close().finally(stop) };
}

/** Its settings are the awkward ones: latin1, small packets, no backslash escapes, no autocommit, safe updates, and another host's certificate. */
export async function startMysql() {
  const [dir, port] = [mkdtempSync(path.join(tmpdir(), "orbweaver-mysql-")), await freePort()];
  const maria =
    Boolean(spawnSync("mysqld", ["--version"]).error) || /MariaDB/.test(execFileSync("mysqld", ["--version"]));
  const common = ["--no-defaults", `--datadir=${dir}/data`, `--user=${userInfo().username}`];
  if (maria) execFileSync("mariadb-install-db", common, { stdio: "pipe" });
  else execFileSync("mysqld", [...common, "--initialize-insecure"], { stdio: "pipe" });
  const setup = [
    "CREATE DATABASE shop;",
    `CREATE USER weaver@'127.0.0.1' IDENTIFIED BY '${PASSWORD}';`,
    "GRANT ALL ON shop.* TO weaver@'127.0.0.1';",
    `CREATE USER secure@'127.0.0.1' IDENTIFIED BY '${PASSWORD}' REQUIRE SSL;`,
    "GRANT ALL ON shop.* TO secure@'127.0.0.1';",
    "SET GLOBAL sql_safe_updates = 1;",
  ];
  writeFileSync(`${dir}/setup.sql`, `${setup.join("\n")}\n`);
  const { ca, issue } = createAuthority();
  const { cert, key } = issue(["another.example"]);
  for (const [name, pem] of Object.entries({ ca, cert, key })) writeFileSync(`${dir}/${name}.pem`, pem);
  const args = [
    ...common,
    ...["ca", "cert", "key"].map((name) => `--ssl-${name}=${dir}/${name}.pem`),
    "--bind-address=127.0.0.1",
    `--port=${port}`,
    `--socket=${dir}/socket`,
    `--init-file=${dir}/setup.sql`,
    "--skip-name-resolve",
    "--loose-mysqlx=OFF",
    "--character-set-server=latin1",
    "--max-allowed-packet=512K",
    "--sql-mode=NO_BACKSLASH_ESCAPES",
    "--autocommit=0",
  ];
  const url = `mysql://${USER}@127.0.0.1:${port}/shop`;
  const { client, stop } = await start(maria ? "mariadbd" : "mysqld", args, dir, () =>
    createConnection({ uri: url, charset: "utf8mb4", supportBigNumbers: true, allowPublicKeyRetrieval: true }),
  );
  await client.query("SET autocommit = 1, sql_safe_updates = 0");
  return {
    url,
    ca,
    caFile: `${dir}/ca.pem`,
    query: async (sql) => (await client.query(sql))[0],
    stop: () => client.end().finally(stop),
  };
}

/** Its certificate is for `localhost`. Of its users, `secure` is let in only with TLS, and `plain` only without. */
export async function startPostgres() {
  const [dir, port] = [mkdtempSync(path.join(tmpdir(), "orbweaver-postgres-")), await freePort()];
  // PostgreSQL refuses to run as root, so then it runs as nobody.
  const user = { cwd: dir, ...(userInfo().uid === 0 && { uid: 65534, gid: 65534 }) };
  const { ca, issue } = createAuthority();
  const rules = ["hostssl all secure", "hostnossl all plain", "host all weaver"];
  const hba = rules.map((rule) => `${rule} 127.0.0.1/32 scram-sha-256\n`).join("");
  const files = { ca, ...issue(["localhost"]), hba, password: PASSWORD };
  for (const [name, text] of Object.entries(files)) writeFileSync(`${dir}/${name}`, text, { mode: 0o600 });
  if (user.uid) for (const name of ["", ...Object.keys(files)]) chownSync(`${dir}/${name}`, user.uid, user.gid);
  const first = [`${dir}/data`, "-Uweaver", `--pwfile=${dir}/password`, "-EUTF8", "--no-locale", "-N"];
  execFileSync("initdb", first, { ...user, stdio: "pipe" });
  const settings = {
    port,
    listen_addresses: "127.0.0.1",
    unix_socket_directories: "",
    fsync: "off",
    hba_file: `${dir}/hba`,
    ssl: "on",
    ssl_cert_file: `${dir}/cert`,
    ssl_key_file: `${dir}/key`,
    TimeZone: "Asia/Tokyo",
    standard_conforming_strings: "off",
  };
  const flags = Object.entries(settings).map(([name, value]) => `--${name}=${value}`);
  const args = ["-D", `${dir}/data`, ...flags];
  const url = `postgres://${USER}@127.0.0.1:${port}/shop`;
  async function connect(to) {
    const client = new pg.Client(to);
    await client.connect();
    return client;
  }
  const { client: admin, stop } = await start("postgres", args, dir, () => connect(url.replace(/shop$/, "postgres")), {
    ...user,
    signal: "SIGQUIT",
  });
  await admin.query("CREATE DATABASE shop");
  for (const user of ["secure", "plain"]) await admin.query(`CREATE USER ${user} SUPERUSER PASSWORD '${PASSWORD}'`);
  await admin.end();
  const client = await connect(url);
  const query = async (sql) => (await client.query(sql)).rows;
  return { url, caFile: `${dir}/ca`, query, stop: () => client.end().finally(stop) };
}
