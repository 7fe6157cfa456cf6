// Takes memory that no heap limit covers, without end.
export function page({ url }) {
  const held = [];
  while (url.endsWith("/greedy")) held.push(Buffer.alloc(2 ** 20, 1));
}
