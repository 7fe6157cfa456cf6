// Takes memory without end, in the way that the page's address names.
const kept = [];
const TAKERS = {
  // No heap limit covers these.
  buffers: () => Buffer.alloc(2 ** 20, 1),
  objects: (at) => ({ at, text: `number ${at}` }),
  // The array that holds them grows by half in one step.
  numbers: (at) => at,
};

export function page({ url }) {
  const [, way] = new URL(url).pathname.split("/");
  // Each page takes little, and none gives it back.
  if (way === "leak") kept.push(Buffer.alloc(24 * 2 ** 20, 1));
  const [take, held] = [TAKERS[way], []];
  while (take) held.push(take(held.length));
}
