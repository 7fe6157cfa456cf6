import { createHmac } from "node:crypto";
import type { Hooks } from "orbweaver";

export default {
  request({ url, method, headers }) {
    // The key comes as a header, which makes it a secret of the crawl in both homes. It is never sent.
    const key = headers["x-signing-key"];
    if (!key) return;
    delete headers["x-signing-key"];
    const { pathname, search } = new URL(url);
    const time = String(Math.floor(Date.now() / 1000));
    headers["x-timestamp"] = time;
    headers["x-signature"] = createHmac("sha256", key).update(`${time} ${method} ${pathname}${search}`).digest("hex");
  },
} satisfies Hooks;
