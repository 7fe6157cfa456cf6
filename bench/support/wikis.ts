// Debian's DokuWiki and MediaWiki, each new in a folder of its own and served on loopback by PHP.
import { execFile, spawn } from "node:child_process";
import { createHash } from "node:crypto";
import { once } from "node:events";
import { cp, mkdir, mkdtemp, readdir, readFile, readlink, rm, symlink, writeFile } from "node:fs/promises";
import { type AddressInfo, createServer } from "node:net";
import { tmpdir } from "node:os";
import path from "node:path";
import { promisify } from "node:util";

const run = promisify(execFile);

export interface Wiki {
  /** Of its first page. */
  url: string;
  /** Saves a page, and gives its URL. */
  edit(name: string, text: string): Promise<string>;
  close(): Promise<void>;
}

/** The packages' absolute links are turned to where the files now lie. */
export async function unpack(packages: string[]): Promise<string> {
  const root = await mkdtemp(path.join(tmpdir(), "orbweaver-wiki-"));
  await run("apt-get", ["download", ...packages], { cwd: root });
  for (const file of await readdir(root)) await run("dpkg", ["-x", file, "."], { cwd: root });
  const { stdout } = await run("find", [root, "-type", "l", "-lname", "/*"]);
  for (const link of stdout.split("\n").filter(Boolean)) {
    const target = path.join(root, await readlink(link));
    await rm(link);
    await symlink(target, link);
  }
  return root;
}

export async function freePort(): Promise<number> {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address() as AddressInfo;
  await once(server.close(), "close");
  return port;
}

/** With no way to open a connection or look up a name, a wiki can ask nothing of any other host. */
const OFFLINE = "fsockopen,pfsockopen,stream_socket_client,curl_exec,curl_multi_exec,gethostbyaddr,gethostbyname,mail";

export const phpOptions = (root: string): string[] =>
  [
    `include_path=.:${root}/usr/share/php`,
    `session.save_path=${root}`,
    "display_errors=0",
    "allow_url_fopen=0",
    `disable_functions=${OFFLINE}`,
  ].flatMap((setting) => ["-d", setting]);

export async function serve(root: string, folder: string, port: number): Promise<Wiki["close"]> {
  const php = spawn("php", [...phpOptions(root), "-q", "-S", `127.0.0.1:${port}`, "-t", folder]);
  await once(php.stderr, "data");
  php.stderr.resume();
  return async () => {
    php.kill();
    await once(php, "exit");
    await rm(root, { recursive: true, force: true });
  };
}

/** With `members`, which maps names to passwords, only they may read it. */
export async function dokuWiki(members?: Record<string, string>): Promise<Wiki> {
  const root = await unpack(["dokuwiki", "php-geshi", "php-phpseclib", "php-random-compat", "libphp-simplepie"]);
  const [folder, data, port] = [`${root}/usr/share/dokuwiki`, `${root}/var/lib/dokuwiki/data`, await freePort()];
  // Debian's preload.php names /etc. Without it, DokuWiki looks in its own folder.
  await rm(`${folder}/inc/preload.php`);
  await cp(`${root}/etc/dokuwiki`, `${folder}/conf`, { recursive: true });
  await writeFile(
    `${folder}/conf/local.php`,
    `<?php $conf['savedir'] = '${data}'; $conf['updatecheck'] = $conf['dnslookups'] = 0; $conf['useacl'] = ${members ? 1 : 0};`,
  );
  const users = Object.entries(members ?? {}).map(
    ([name, password]) =>
      `${name}:${createHash("sha1").update(password).digest("hex")}:${name}:${name}@wiki.example:user\n`,
  );
  for (const [name, text] of Object.entries({ acl: "* @ALL 0\n* @user 1\n", users: users.join("") })) {
    await rm(`${folder}/conf/${name}.auth.php`, { force: true });
    await writeFile(`${folder}/conf/${name}.auth.php`, text);
  }
  for (const name of await readdir(`${folder}/vendor/composer`)) {
    const file = `${folder}/vendor/composer/${name}`;
    await writeFile(file, (await readFile(file, "utf8")).replaceAll("'/usr/share/", `'${root}/usr/share/`));
  }
  // The sample of its syntax would show another site's feed.
  const sample = `${data}/pages/wiki/syntax.txt`;
  await writeFile(sample, (await readFile(sample, "utf8")).replace(/^\{\{rss>.*$/gm, ""));
  // Its themes find the rest of it by their own place.
  for (const part of ["plugins", "tpl"]) {
    await rm(`${folder}/lib/${part}`);
    await cp(`${root}/var/lib/dokuwiki/lib/${part}`, `${folder}/lib/${part}`, { recursive: true });
  }
  const origin = `http://127.0.0.1:${port}`;
  return {
    url: `${origin}/doku.php?id=start`,
    async edit(name, text) {
      const file = `${data}/pages/${name.replaceAll(":", "/")}.txt`;
      await mkdir(path.dirname(file), { recursive: true });
      await writeFile(file, text);
      return `${origin}/doku.php?id=${name}`;
    },
    close: await serve(root, folder, port),
  };
}

export async function mediaWiki(): Promise<Wiki> {
  const root = await unpack(["mediawiki", "mediawiki-classes"]);
  const [folder, port] = [`${root}/usr/share/mediawiki`, await freePort()];
  const origin = `http://127.0.0.1:${port}`;
  const maintain = (script: string, ...args: string[]): ReturnType<typeof run> =>
    run("php", [...phpOptions(root), `maintenance/${script}.php`, ...args], { cwd: folder });
  await rm(`${folder}/LocalSettings.php`);
  await maintain(
    "install",
    ...["--dbtype=sqlite", `--dbpath=${root}/db`, `--server=${origin}`, "--scriptpath=", `--confpath=${folder}`],
    ...["--extensions=Cite", "--pass=a-password-for-a-test", "Bakery", "Admin"],
  );
  return {
    url: `${origin}/index.php/Main_Page`,
    async edit(name, text) {
      const saving = maintain("edit", name);
      saving.child.stdin?.end(text);
      await saving;
      // Or visits would run its jobs, and a link to a new page would turn from red to blue during a crawl.
      await maintain("runJobs");
      return `${origin}/index.php/${name}`;
    },
    close: await serve(root, folder, port),
  };
}
