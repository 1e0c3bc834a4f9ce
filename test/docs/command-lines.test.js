import { Command } from 'commander';
import { expect, test, vi } from 'vitest';
import { PAGES, readPage } from './markdown.js';

/** The real program, taken at the moment when it would read its arguments. */
async function loadProgram() {
  const listeners = process.listeners('uncaughtException');
  const parse = vi.spyOn(Command.prototype, 'parseAsync').mockResolvedValue();
  await import('../../src/cli/main.ts');
  const [program] = parse.mock.contexts;

  parse.mockRestore();
  for (const listener of process.listeners('uncaughtException')) {
    if (!listeners.includes(listener)) process.off('uncaughtException', listener);
  }
  return program;
}

const program = await loadProgram();
/** A hidden command, such as `pipeline courier`, is for agentctl itself to start. */
const listedIn = (group) =>
  group
    .createHelp()
    .visibleCommands(group)
    .filter((child) => group.commands.includes(child));
const below = (command) => [command, ...listedIn(command).flatMap(below)];
const optionsOf = (command) => (command ? [...command.options, ...optionsOf(command.parent)] : []);

/** The words after `agentctl` in each command of a text, with what is quoted or left to the reader as `<>`. */
function commandLinesIn(text) {
  const plain = text.replace(/"[^"\n]*"|'[^'\n]*'|<[^<>\n]+>/g, '<>').replace(/[[\]]/g, '');
  return Array.from(plain.matchAll(/(?:^|[\s(])agentctl +([^\n#|&;)]+)/g), ([, line]) => line.trim());
}

/** The first word that is no command or flag where it stands. */
function unknownWord(line, command = program) {
  const words = line.split(/ +/);
  while (words.length > 0) {
    const word = words.shift();
    if (/^--?[a-z]/i.test(word) && word !== '--help') {
      const option = optionsOf(command).find(({ long, short }) => [long, short].includes(word.split('=')[0]));
      if (option === undefined) return word;
      if (option.required && !words[0]?.startsWith('-')) words.shift();
    } else if (command.commands.length > 0 && !['<>', '--help'].includes(word)) {
      command = command.commands.find((child) => [child.name(), ...child.aliases()].includes(word));
      if (command === undefined) return word;
    }
  }
}

const faultsIn = (text) => commandLinesIn(text).filter((line) => unknownWord(line) !== undefined);

test('a made-up command or flag is found, and so is a flag of another command', () => {
  const wrong = ['despatch a.md', 'phase walk mvp', 'await 3f9a --worker codex', 'init --nothing'];
  const right = ['-C web status --json', 'phase retry <name> --note "use --force"'];

  expect(faultsIn([...wrong, ...right].map((line) => `agentctl ${line}`).join(' && '))).toEqual(wrong);
});

test.each(PAGES)('%s names only real commands and flags', (page) => {
  const { spans, blocks } = readPage(page);
  const typed = blocks.map(({ language, text }) =>
    language === 'sh' ? text : text.match(/(?<=^\$ |^ +Next +|`)[^`\n]+/gm)?.join('\n'),
  );
  expect([...spans, ...typed].flatMap((text) => faultsIn(text ?? ''))).toEqual([]);

  // Tables and prose leave out `agentctl`, and often the group too, as in `retry --note`.
  const unknown = spans.filter((span) => {
    const [line = ''] = commandLinesIn(`agentctl ${span}`);
    const groups = below(program).filter(({ commands }) =>
      commands.some((child) => line.startsWith(`${child.name()} `)),
    );
    return line.includes(' --') && groups.length > 0 && groups.every((group) => unknownWord(line, group));
  });
  expect(unknown).toEqual([]);
});

test.each(below(program).map((command) => [[command.parent?.name(), command.name()].join(' ').trim(), command]))(
  'the help of %s has an example, and names only real commands and flags',
  (_, command) => {
    let help = '';
    command.configureOutput({ writeOut: (text) => (help += text) }).outputHelp();
    const examples = (help.match(/^ +agentctl .*|(?<=`)agentctl [^`]+/gm) ?? []).join('\n');

    expect(commandLinesIn(examples)).not.toEqual([]);
    expect(faultsIn(examples)).toEqual([]);
  },
);
