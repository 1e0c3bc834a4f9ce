export const NODE_TEST = /^(?:(?:node|tsx)(?= ).* --test|borp)(?: |$)/;

/** node:test reports a file that did not load, or that declared no test, as a test with the file's path for a name. */
export function isScriptPath(name: string): boolean {
  return /\.[cm]?[jt]sx?$/.test(name) && (/^(\/|[A-Z]:\\)/.test(name) || !name.includes(' '));
}
