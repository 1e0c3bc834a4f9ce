/* The shell commands behind `make test`, `just test` and `ctest`. */
import path from 'node:path';
import { readArguments } from '../../shell/options.ts';
import type { FileTree } from './file-tree.ts';

interface Recipes {
  folder: string;
  scripts: string[];
  /** Those that no rule makes, each with the target that needs it. */
  prerequisites: { file: string; target: string }[];
}

const RULE = /^([^\s:=#][^:=\n]{0,300}):(?![:=])(.*)((?:\n+[\t ].*)*)/gm;
const USUAL_VARIABLES = { MAKE: 'make', CC: 'cc', CXX: 'c++' };

export function recipesFor(program: string, args: string[], cwd: string, tree: FileTree): Recipes {
  const { options, operands } = readArguments(args, { valued: '-C -f --directory --file' });
  const folder = path.posix.join(cwd, options.get('-C') ?? options.get('--directory') ?? '');
  const usualNames = program === 'just' ? ['justfile', 'Justfile'] : ['GNUmakefile', 'makefile', 'Makefile'];
  const names = [options.get('-f') ?? options.get('--file') ?? usualNames].flat();
  const text = names.map((name) => tree.text(path.posix.join(folder, name))).find(Boolean) ?? '';

  const rules = [...withVariablesExpanded(text.replaceAll('\\\n', ' ')).matchAll(RULE)].map(
    ([, targets = '', needs = '', recipe = '']) => ({ targets: targets.trim().split(/\s+/), needs, recipe }),
  );
  const goals = operands.filter((word) => !/=|^\d+$/.test(word));
  const firstTarget = rules
    .flatMap(({ targets }) => targets)
    .filter((target) => !target.startsWith('.'))
    .slice(0, 1);
  const wanted = new Map((goals.length > 0 ? goals : firstTarget).map((goal) => [goal, goal]));
  const found: Recipes = { folder, scripts: [], prerequisites: [] };

  for (const [target, neededBy] of wanted) {
    const matching = rules.filter(({ targets }) => targets.includes(target));
    if (matching.length === 0) found.prerequisites.push({ file: target.replace(/\.o$/, '.c'), target: neededBy });
    for (const { needs, recipe } of matching) {
      const [list = '', ...inline] = needs.split(';');
      if (wanted.size < 500) for (const need of list.match(/[^\s|]+/g) ?? []) wanted.set(need, target);
      found.scripts.push(
        [...inline, recipe]
          .join(';')
          .replace(/^[ \t]+[@+-]*/gm, '')
          .replaceAll('$$', '$'),
      );
    }
  }
  return found;
}

function withVariablesExpanded(makefile: string): string {
  const assignments = [...makefile.matchAll(/^(\w+)[ \t]*[:?]?=[ \t]*(.{0,500})/gm)];
  const values = new Map([
    ...Object.entries(USUAL_VARIABLES),
    ...assignments.map(([, name = '', value = '']): [string, string] => [name, value]),
  ]);
  const expand = (text: string) =>
    text.replace(/(?<!\$)\$[({](\w+)[)}]/g, (whole, name: string) => values.get(name) ?? whole).slice(0, 500_000);
  return expand(expand(makefile));
}

/** What each `add_test` runs. A target of the project stands for compiling its sources and starting the result. */
export function ctestCommands(tree: FileTree): { script: string; folder: string }[] {
  return tree
    .endingIn('CMakeLists.txt')
    .slice(0, 50)
    .flatMap((file) => {
      const text = tree.text(file).replace(/\$\{\w*SOURCE_DIR\}\//g, '');
      const calls = (name: string) =>
        [...text.matchAll(new RegExp(`\\b${name} ?\\(([^()]{1,2000})\\)`, 'gi'))].map(([, list = '']) =>
          list.trim().split(/\s+/),
        );
      const sources = new Map(calls('add_executable').map(([target, ...files]) => [target, files.join(' ')]));

      return calls('add_test').map((words) => {
        const [program = '', ...args] = words.slice(Math.max(words.indexOf('COMMAND'), 0) + 1);
        const start =
          sources.has(program) || program.startsWith('$') ? `cc ${sources.get(program) ?? ''}; ./program` : program;
        return { script: [start, ...args].join(' '), folder: path.posix.dirname(file) };
      });
    });
}
