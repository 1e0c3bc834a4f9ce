/** Twelve hex digits. Ids need not be secret, so this avoids `node:crypto`, which is slow to load. */
export function newId(): string {
  const half = () =>
    Math.floor(Math.random() * 2 ** 24)
      .toString(16)
      .padStart(6, '0');
  return half() + half();
}
