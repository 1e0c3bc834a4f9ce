import { parse } from 'node:path';
import { choicesAt } from './choices.ts';
import { type Comparison, subjectsIn } from './conditions.ts';
import { functionsIn } from './functions.ts';
import type { SourceFile } from './source-file.ts';
import { assignmentIn, constantIn, readUntil, startsLine, substitute } from './statements.ts';
import { syntaxOf, type Token } from './tokens.ts';

/** A place where the source chooses a result by comparing with literals. */
export interface Branch extends Comparison {
  /** The function that it is in, or that it follows. */
  owner: string;
  line: number;
  /** Empty if the result is not a constant. */
  result: Token[];
  /** The entries of one table or switch share this. An `if` has none. */
  table?: number;
}

export function branchesIn(file: SourceFile): Branch[] {
  const { tokens } = file;
  const constants = constantsIn(tokens);
  const resolve = (some: Token[]) => substitute(some, constants);
  const branches: Branch[] = [];
  const open: number[] = [];
  const functions = new Map(functionsIn(file).map(({ start, name }) => [start, name]));
  // A default export has no name of its own, and is most often imported under the file's.
  let owner = parse(file.path).name;
  let [subjects, lastSwitch]: [string[], number] = [[], -1];

  tokens.forEach((token, index) => {
    const text = syntaxOf(token);
    owner = functions.get(index) ?? owner;
    const isSwitch = file.language === 'ruby' ? text === 'case' : /^(?:switch|match|when)$/.test(text);
    if (isSwitch) [subjects, lastSwitch] = [subjectsIn(readUntil(tokens, index + 1, /^[{:]$/)), index];
    const enclosing = open.at(-1) ?? -1;
    const isArm = /^(?:case|when|=>|->)$/.test(text) && lastSwitch >= 0;
    for (const { comparisons, result, isEntry } of choicesAt({
      file,
      index,
      enclosing,
      subjects: isArm ? subjects : [],
      resolve,
    })) {
      const table = isEntry && { table: isArm ? lastSwitch : enclosing };
      for (const comparison of comparisons.filter(({ literals }) => literals.length > 0)) {
        branches.push({ ...comparison, owner, line: token.line, result, ...table });
      }
    }
    if (token.span > 0) open.push(index);
    const last = open.at(-1) ?? -1;
    if (last + (tokens[last]?.span ?? 0) === index) open.pop();
  });
  return branches;
}

/** The names that are set once, to a constant. */
function constantsIn(tokens: Token[]): Map<string, Token[]> {
  const constants = new Map<string, Token[]>();
  tokens.forEach((_, index) => {
    const assignment = startsLine(tokens, index) && assignmentIn(readUntil(tokens, index, /^;$/));
    if (!assignment || !/^_?[A-Z][A-Z\d_]+$/.test(assignment.name)) return;
    if (assignment.value.length < 40 && constantIn(assignment.value).length > 0)
      constants.set(assignment.name, assignment.value);
  });
  return constants;
}
