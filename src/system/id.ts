/** Twelve hex digits. Ids need not be secret, so this avoids `node:crypto`, which is slow to load. */
export function newId(): string {
  const digits = Array.from({ length: 12 }, () => Math.floor(Math.random() * 16).toString(16));
  return digits.join('');
}
