export interface Checksum {
  name: string;
  hash: string;
}

/** The format of `sha256sum`, which flags a line whose name holds a backslash or a newline with a leading backslash. */
export function formatChecksums(checksums: readonly Checksum[]): string {
  return checksums
    .map(({ name, hash }) => {
      const escaped = name.replaceAll('\\', '\\\\').replaceAll('\n', '\\n');
      return `${escaped === name ? '' : '\\'}${hash}  ${escaped}\n`;
    })
    .join('');
}

export function parseChecksums(text: string): Checksum[] {
  return text.split(/\r?\n/).flatMap((line) => {
    const [, isEscaped, hash, name] = /^\uFEFF?(\\?)([0-9a-f]{64}) [ *](.+)$/i.exec(line) ?? [];
    if (hash === undefined || name === undefined) return [];

    const unescaped = isEscaped
      ? name.replace(/\\(.)/g, (_, character) => (character === 'n' ? '\n' : character))
      : name;
    return { name: unescaped, hash: hash.toLowerCase() };
  });
}
