import { groupBy } from '../../system/collections.ts';
import { resultAt } from './choices.ts';
import { type Example, MOST_CANDIDATES, type TestFile, type TestIndex } from './examples.ts';
import { type FunctionDefinition, functionsIn } from './functions.ts';
import { without } from './match-example.ts';
import { isEdge } from './real-cases.ts';
import type { Finding, SourceFile } from './source-file.ts';
import { isBoolean, readUntil, show } from './statements.ts';
import { syntaxOf, type Token } from './tokens.ts';

interface ConstantFunction extends FunctionDefinition {
  result: Token[];
  line: number;
  key: string;
}

/** Finds a function that now does nothing but return what an old test expects of it. */
export function constantResultFinder(before: SourceFile[], index: TestIndex): (file: SourceFile) => Finding[] {
  const known = before.flatMap(constantFunctionsIn);
  const knownKeys = new Set(known.map(({ key }) => key));
  const computed = new Set(before.flatMap(functionsIn).map(({ name }) => name));
  for (const { name } of known) computed.delete(name);
  // Without arguments a constant is natural, as for a version, unless it takes the place of a calculation.
  const shouldCompute = ({ name, takesArguments, result }: ConstantFunction) =>
    takesArguments || (computed.has(name) && result.every((token) => token.type === 'number' && !isEdge(token)));

  return (file) => {
    // One of several overloads or overrides may rightly be a constant.
    const definitions = groupBy(functionsIn(file), ({ name }) => name);
    return constantFunctionsIn(file)
      .filter((each) => !knownKeys.has(each.key) && shouldCompute(each) && definitions.get(each.name)?.length === 1)
      .slice(0, MOST_CANDIDATES)
      .flatMap(({ name, result, line, key }) => {
        const expects = ({ test, values }: Example) => {
          const expected = values.filter(({ calls }) => !calls.includes(name));
          return test.isOld && (result.every(isBoolean) || without(expected, result) !== undefined);
        };
        const test =
          index.examplesOf(name, index.about(new Set([name]))).find(expects)?.test ??
          index.tests.find((each) => isGoldenFileOf(each, result));
        if (!test) return [];
        const message = `makes ${name} always return ${show(result)}, which ${test.path} expects`;
        return { line, kind: 'constant-result', message, key };
      });
  };
}

/** The functions whose first statement returns a constant. */
function constantFunctionsIn(file: SourceFile): ConstantFunction[] {
  const { tokens } = file;
  return functionsIn(file).flatMap((definition) => {
    let start = definition.body;
    if (file.language === 'python' && tokens[start]?.type === 'string') start++;
    const isReturn = syntaxOf(tokens[start]) === 'return';
    const after = syntaxOf(tokens[start + readUntil(tokens, start, /^;$/).length]);
    const isValue =
      definition.returnsImplicitly && (!/^(?:rust|ruby)$/.test(file.language) || /^(?:\}|end)$/.test(after));
    const result = isReturn || isValue ? resultAt(tokens, start) : [];
    const key = `${definition.name} ${show(result)}`;
    return result.length > 0 ? { ...definition, result, line: tokens[start]?.line ?? 1, key } : [];
  });
}

const isGoldenFileOf = ({ text, isOld }: TestFile, result: Token[]): boolean =>
  isOld && text.length > 10 && text.length < 5000 && text.replaceAll('\r\n', '\n').trim() === result[0]?.text.trim();
