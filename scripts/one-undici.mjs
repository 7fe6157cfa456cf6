// undici is CommonJS, which no bundler can shake, and the crawler uses only its `Client`. The rest would be a quarter of
// all that a crawl loads at its start. Importing another name from it fails the build.
export const oneUndici = {
  name: "one-undici",
  setup({ onLoad }) {
    onLoad({ filter: /undici[\\/]index\.js$/ }, () => ({
      contents: 'export { default as Client } from "./lib/dispatcher/client.js";',
    }));
    // The client asks for this only to send a `FormData`, and our bodies are text.
    onLoad({ filter: /undici[\\/]lib[\\/]web[\\/]fetch[\\/]body\.js$/ }, () => ({ contents: "" }));
  },
};
