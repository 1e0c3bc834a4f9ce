import path from 'node:path';
import { CONTRACT_SUFFIX } from '../contract/contract.ts';
import { stemOf } from '../contract/names.ts';

/** The files that are sealed beside a contract, in the order in which they are written. */
export const ARTIFACT_SUFFIXES = { log: '.log', patch: '.patch', result: '.result.json', checksums: '.sha256' };

export type ArtifactKind = keyof typeof ARTIFACT_SUFFIXES;

export const ARTIFACT_KINDS: readonly ArtifactKind[] = ['log', 'patch', 'result', 'checksums'];

export function artifactName(contractPath: string, kind: ArtifactKind): string {
  return stemOf(contractPath) + ARTIFACT_SUFFIXES[kind];
}

export function artifactBeside(contractPath: string, kind: ArtifactKind): string {
  return path.join(path.dirname(contractPath), artifactName(contractPath, kind));
}

/** The contract that a file would belong to if it were an artifact; undefined if its name rules that out. */
export function contractOfArtifact(file: string): string | undefined {
  const suffix = Object.values(ARTIFACT_SUFFIXES).find((candidate) => file.endsWith(candidate));
  return suffix && file.slice(0, -suffix.length) + CONTRACT_SUFFIX;
}
