/** Ids need only differ, and `node:crypto` takes a while to load. */
export function newId(): string {
  const half = () =>
    Math.floor(Math.random() * 2 ** 24)
      .toString(16)
      .padStart(6, '0');
  return half() + half();
}
