import { programName } from '../shell/options.ts';
import { type Warning, warningsFrom } from '../system/errors.ts';
import type { Contract } from './contract.ts';
import { commandsInBlock } from './listed-checks.ts';
import { outlineOf } from './markdown.ts';
import { quoted } from './problems.ts';

const LANGUAGES = /^(powershell|pwsh|ps1?)$/i;
const LAUNCHER = /^\s*(?:powershell|pwsh)(?:\.exe)?(?:\s|$)/i;
const INLINE_SCRIPT = /\s-c(?:ommand)?\s+(?:"(.*)"\s*$|'(.*)'\s*$|(.*))/is;

/** A comment, what ends a command, or a word with its quoted parts. */
const TOKEN = /#.*|[;|&\n(){}]|(?:'[^']*'|"[^"]*"|[^\s;|&(){}'"])+/g;

const CMDLET =
  /^(?:get|set|new|test|select|remove|copy|move|rename|resolve|where|foreach|write|invoke|import|compress)-/;

/** The aliases of cmdlets, and programs that expand globs for themselves. */
const EXPANDS_GLOBS = new Set(
  `ls dir gci gi gc cat type sls rm del ri cp copy mv move echo where findstr cmd bash sh wsl git npm npx pnpm yarn
   eslint prettier stylelint markdownlint mocha jest vitest rimraf`.split(/\s+/),
);

/** Options whose value is a pattern for the program itself. */
const TAKES_PATTERN = /^(?:-[egk]|--?(?:i?glob|regexp|i?name|include|exclude|ignore|filter|pattern|tests?|run))$/;
const SEARCHERS = new Set(['rg', 'grep']);

/** Habits from POSIX shells that fail in the checks which are meant for PowerShell. */
export function powerShellAdvice({ checks, body }: Contract, platform = process.platform): Warning[] {
  const fenced = (outlineOf(body).sections.get('verification') ?? []).flatMap((block) =>
    block.kind === 'code' && LANGUAGES.test(block.language) ? commandsInBlock(block.text) : [],
  );

  return checks
    .filter(({ command }) => platform === 'win32' || fenced.includes(command) || LAUNCHER.test(command))
    .flatMap(({ command }) => adviceOn(command));
}

function adviceOn(check: string): Warning[] {
  const commands = commandsOf(scriptOf(check));
  const glob = commands.flatMap(bareGlobsIn)[0];
  const wrapper = commands.map(([program = '']) => program).find((program) => /[\\/](mvnw|gradlew)$/.test(program));
  const forWindows = wrapper && `${wrapper.replaceAll('/', '\\')}${wrapper.endsWith('mvnw') ? '.cmd' : '.bat'}`;

  return warningsFrom({
    POWERSHELL_BARE_GLOB:
      glob &&
      `The check ${quoted(check)} has the bare glob ${quoted(glob)}, which PowerShell does not expand. ` +
        "Name the folder and let the program filter, as in `rg -g '*.ts' foo src`, or pass (Get-ChildItem <glob>).",
    POWERSHELL_WRAPPER:
      wrapper && `The check ${quoted(check)} starts ${wrapper}, a POSIX script. In PowerShell, write ${forWindows}.`,
  });
}

function scriptOf(check: string): string {
  if (!LAUNCHER.test(check)) return check;

  const [, ...forms] = INLINE_SCRIPT.exec(check) ?? [];
  return forms.find((form) => form !== undefined) ?? check.replace(LAUNCHER, '').replace(/^(?:\s*-\w+)*\s*["']?/, '');
}

/** The words of each simple command, from its program on. This is PowerShell, which the bash parser cannot read. */
function commandsOf(script: string): string[][] {
  const commands: string[][] = [[]];

  for (const [token] of script.replace(/`\n/g, ' ').matchAll(TOKEN)) {
    if (/^[;|&\n(){}=]$/.test(token)) commands.push([]);
    else if (!token.startsWith('#')) commands.at(-1)?.push(token);
  }
  return commands;
}

function bareGlobsIn([first = '', ...words]: string[]): string[] {
  const program = programName(first);
  if (!/^[a-z]/.test(program) || CMDLET.test(program) || EXPANDS_GLOBS.has(program)) return [];

  const operands = words.filter((word, index) => !word.startsWith('-') && !TAKES_PATTERN.test(words[index - 1] ?? ''));
  const startsWithRegex = SEARCHERS.has(program) && !words.some((word) => /^(-e|--regexp|--files)(=|$)/.test(word));
  return operands.slice(startsWithRegex ? 1 : 0).filter((word) => word.includes('*') && !/['">]/.test(word));
}
