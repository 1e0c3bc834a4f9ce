import path from 'node:path';
import { isWithin, realPath } from '../system/paths.ts';

export type Access = 'write' | 'read' | 'hide';

/** Holds for an absolute path and all below it. Where no rule holds, a program may read. */
export interface PathRule {
  path: string;
  access: Access;
}

/** What one program may do. */
export interface Policy {
  rules: PathRule[];
  network: boolean;
  /** Programs with the same name here share a temporary folder. */
  temporaryName: string;
  /** Text that may name files which the program needs, besides its command line and its environment. */
  mentions: string[];
}

const STRICTNESS: Access[] = ['write', 'read', 'hide'];

export const rulesFor = (access: Access, paths: readonly string[]): PathRule[] =>
  paths.map((file) => ({ path: file, access }));

/** The rule for the longest path decides, and of two for one path the stricter. */
export function accessAt(rules: PathRule[], file: string): Access {
  return inOrder(rules).findLast((rule) => isWithin(rule.path, file))?.access ?? 'read';
}

/** The rules with their links resolved, one for each path, in the order in which a later one overrules an earlier. */
export function resolveRules(rules: PathRule[]): PathRule[] {
  const resolved = (rule: PathRule) => ({ ...rule, path: realPath(rule.path) });
  // A program could make such a path a link, which must neither open its target to writing nor uncover it.
  const isInWritableFolder = ({ path: file }: PathRule) =>
    file !== path.dirname(file) && accessAt(rules, path.dirname(file)) === 'write';

  const fixed = rules.filter((rule) => rule.access === 'hide' || !isInWritableFolder(rule)).map(resolved);
  const readOnly = rules.filter((rule) => rule.access === 'read' && isInWritableFolder(rule)).map(resolved);
  const all = [...fixed, ...readOnly.filter((rule) => accessAt(fixed, rule.path) !== 'hide')];
  return [...new Map(inOrder(all).map((rule) => [rule.path, rule])).values()];
}

export function inOrder(rules: PathRule[]): PathRule[] {
  const strictness = ({ access }: PathRule) => STRICTNESS.indexOf(access);
  return rules.toSorted((one, other) => one.path.length - other.path.length || strictness(one) - strictness(other));
}

/** From the nearest to the root, which is left out. */
export function foldersAround(file: string): string[] {
  const parent = path.dirname(file);
  return parent === path.dirname(parent) ? [] : [parent, ...foldersAround(parent)];
}
