// Serves the bundled site, or a copy of it, for the README and the tutorial: `npm run site -- [FOLDER]`.
import { serve } from "./serve.mjs";

const PORT = 4748;
try {
  await serve(PORT, process.argv[2]);
  console.log(`Serving the site at http://localhost:${PORT}/. Ctrl-C stops it.`);
} catch (error) {
  console.error(
    `error: ${error.code === "EADDRINUSE" ? `port ${PORT} is taken. Is the site served already?` : error.message}`,
  );
  process.exitCode = 1;
}
