// As it loads, undici's cookie module reads `globalThis.Headers`, which makes Node load its own copy of undici too.
// No `Headers` of Node's is ever given to that module. A `define` would also reach libraries that do need the global.
import { readFileSync } from "node:fs";

export const oneUndici = {
  name: "one-undici",
  setup({ onLoad }) {
    onLoad({ filter: /undici[\\/]lib[\\/]web[\\/]cookies[\\/]index\.js$/ }, ({ path }) => ({
      contents: readFileSync(path, "utf8").replaceAll("globalThis.Headers", "undefined"),
    }));
  },
};
