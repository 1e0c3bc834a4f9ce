import path from 'node:path';
import { orUndefined } from '../system/errors.ts';
import { ifPresent, readSmallFile } from '../system/files.ts';
import { sha256OfFile } from '../system/hash.ts';
import { hasHashWithOtherLineEndings, LARGEST_COMPARED_BYTES, lineEndingsNote } from '../system/line-endings.ts';
import { displayPath } from '../system/paths.ts';
import { type ArtifactKind, artifactBeside } from './artifacts.ts';

export interface FileCheck {
  kind: ArtifactKind | 'contract';
  path: string;
  /** The recorded hash. Empty when there is none. */
  expected: string;
  actual: string | null;
  state: 'intact' | 'altered' | 'missing';
  /** It is altered, but would match with other line endings. */
  lineEndingsOnly?: true;
}

/** A sealed result or checksum file is far smaller than this. */
const LARGEST_READ = 1024 * 1024;

export function checkFile(kind: FileCheck['kind'], file: string, expected: string): FileCheck {
  const actual = sha256OfFile(file) ?? null;
  const state = actual === null ? 'missing' : actual === expected ? 'intact' : 'altered';
  const content = state === 'altered' ? readSmallFile(file, LARGEST_COMPARED_BYTES) : undefined;
  const lineEndingsOnly = content !== undefined && hasHashWithOtherLineEndings(content, expected);
  return { kind, path: file, expected, actual, state, ...(lineEndingsOnly && { lineEndingsOnly }) };
}

/** The cause and the fix, to append to a message, if line endings are all that differs in some of the files. */
export function explainLineEndings(files: readonly FileCheck[]): string {
  const converted = files.filter(({ lineEndingsOnly }) => lineEndingsOnly).map((file) => displayPath(file.path));
  const note = lineEndingsNote(converted);
  const fix = 'Commit that, delete these files, and check them out again.';
  return note && `${note} \`agentctl init\` marks contracts and results so. ${fix}`;
}

export function describeFileProblem({ kind, path: file, state }: FileCheck): string {
  const noun = kind === 'checksums' ? 'checksum file' : kind;
  const problem = state === 'missing' ? 'is missing' : 'does not match its hash';
  return `the ${noun} ${displayPath(file)} ${problem}`;
}

/** An altered file is more serious than a missing one. */
export function integrityCodeOf(broken: readonly FileCheck[]): string {
  return broken.some(({ state }) => state === 'altered') ? 'HASH_MISMATCH' : 'ARTIFACT_MISSING';
}

/** The fields of the result beside a contract, before its hash has been checked. */
export function readUnverifiedResult(contractPath: string): Map<string, unknown> {
  const read = () => Object.entries(JSON.parse(readSmall(artifactBeside(contractPath, 'result')) ?? ''));
  // A result that is not a JSON object has no fields, and fails on its hash.
  return new Map(orUndefined(read));
}

/** Looks up the string fields of that result by name. */
export function unverifiedResultFields(contractPath: string): (field: string) => string | undefined {
  const fields = readUnverifiedResult(contractPath);
  return (field) => {
    const value = fields.get(field);
    return typeof value === 'string' ? value : undefined;
  };
}

/**
 * Checks the files beside a contract without a ledger. The `.sha256` file holds the result's hash, and the result holds
 * the hashes of the other files. So a changed file is noticed even if its line is removed from the `.sha256` file.
 */
export function checkAgainstChecksums(contractPath: string): FileCheck[] {
  const checksumsFile = artifactBeside(contractPath, 'checksums');
  const text = readSmall(checksumsFile);
  if (text === undefined) return [checkFile('checksums', checksumsFile, '')];

  const listed = parseChecksums(text);
  const field = unverifiedResultFields(contractPath);

  return (['result', 'log', 'patch', 'contract'] as const).flatMap((kind) => {
    const file = kind === 'contract' ? contractPath : artifactBeside(contractPath, kind);
    const inResult = kind === 'result' ? undefined : field(`${kind}Hash`);
    const hashes = [inResult, listed.get(path.basename(file))].filter((hash) => hash !== undefined);
    if (hashes.length === 0) return kind === 'result' ? checkFile(kind, file, '') : [];

    const checks = hashes.map((expected) => checkFile(kind, file, expected));
    return checks.find(({ state }) => state !== 'intact') ?? checks.slice(0, 1);
  });
}

function readSmall(file: string): string | undefined {
  return ifPresent(() => readSmallFile(file, LARGEST_READ)?.toString() ?? '');
}

/** The format of `sha256sum`, which flags a line whose name holds a backslash or a newline with a leading backslash. */
export function formatChecksums(checksums: readonly { name: string; hash: string }[]): string {
  const lines = checksums.map(({ name, hash }) => {
    const escaped = name.replaceAll('\\', '\\\\').replaceAll('\n', '\\n');
    return `${escaped === name ? '' : '\\'}${hash}  ${escaped}\n`;
  });
  return lines.join('');
}

/** The hashes by file name. */
function parseChecksums(text: string): Map<string, string> {
  const unescaped = (name: string) => name.replace(/\\(.)/g, (_, character) => (character === 'n' ? '\n' : character));
  const hashes = new Map<string, string>();
  for (const line of text.split(/\r?\n/)) {
    const [, isEscaped, hash, name] = /^\uFEFF?(\\?)([0-9a-f]{64}) [ *](.+)$/i.exec(line) ?? [];
    if (hash && name) hashes.set(isEscaped ? unescaped(name) : name, hash.toLowerCase());
  }
  return hashes;
}
