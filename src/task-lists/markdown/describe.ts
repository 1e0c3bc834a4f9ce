import { pathsInText } from '../paths-in-text.ts';
import type { ListedTask } from '../task-list.ts';
import { isTicked } from './box.ts';
import { ancestry, type Item, indentOf, type Line, type Outline, type Section } from './outline.ts';
import { detailsOf, type Role } from './roles.ts';

/** Of the text around a task. The worker can read the rest in the list itself. */
const MOST_CHARACTERS = 1500;

type Description = Pick<ListedTask, 'id' | 'title' | 'details' | 'criteria' | 'paths'>;

export function describeTask(item: Item, roles: Map<Item, Role>, outline: Outline): Description {
  const role = roles.get(item);
  const details = detailsOf(item, roles);
  const own = textOf([
    ...item.body,
    ...details.flatMap((box) => [{ line: box.line, text: asBullet(box) }, ...box.body]),
  ]);

  function asBullet(box: Item): string {
    const done = isTicked(box.mark) ? ' (done)' : '';
    return `${' '.repeat(indentOf(outline.lines[box.line] ?? ''))}- ${nameOf(box)}${done}`;
  }

  const subtasks = item.children.filter((child) => ['task', 'group'].includes(roles.get(child)?.kind ?? ''));
  const later = subtasks.length > 0 ? `Its subtasks are done separately: ${subtasks.map(nameOf).join('; ')}` : '';
  const sections = ancestry(item.section)
    .filter((section) => !section.isTitle)
    .reverse();
  const parents = ancestry(item.parent).reverse();
  const around = [
    ...sections.map((section) => partOf(section.text, proseOf(section, outline))),
    ...parents.map((parent) => partOf(nameOf(parent), textOf(parent.body))),
  ];

  return {
    id: item.id,
    title: item.title,
    details: [own, later, ...around].filter((text) => text !== '').join('\n\n'),
    criteria: role?.kind === 'heading' ? details.map((box) => box.title) : [],
    paths: pathsInText(`${item.title}\n${own}`),
  };
}

const nameOf = (item: Item) => `${item.id ?? ''} ${item.title}`.trim();

function partOf(name: string, text: string): string {
  const cut = text.length > MOST_CHARACTERS ? text.slice(0, text.lastIndexOf('\n', MOST_CHARACTERS) + 1) : text;
  // A cut inside a code block would leave it open.
  const whole = cut.split('```').length % 2 === 0 ? cut.slice(0, cut.lastIndexOf('```')) : cut;
  return `Part of: ${name}\n\n${whole}`.trim();
}

function proseOf(section: Section, outline: Outline): string {
  return textOf(section.prose.filter(({ line, text }) => !outline.code.has(line) && !/^\s*---+\s*$/.test(text)));
}

function textOf(lines: Line[]): string {
  const texts = lines
    .toSorted((a, b) => a.line - b.line)
    .map(({ text }) => text.replace(/^\t+/, (tabs) => '    '.repeat(tabs.length)).trimEnd());
  const indent = texts.reduce((least, text) => (text === '' ? least : Math.min(least, text.search(/\S/))), 80);
  return texts
    .map((text) => text.slice(indent))
    .join('\n')
    .replace(/\n{3,}/g, '\n\n')
    .replace(/^\n+/, '')
    .trimEnd();
}
