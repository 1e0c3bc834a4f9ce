import fs from 'node:fs';
import path from 'node:path';
import MarkdownIt from 'markdown-it';
import { ROOT } from '../support/sandbox.js';

const pagesIn = (folder) =>
  fs
    .readdirSync(path.join(ROOT, folder))
    .filter((name) => name.endsWith('.md'))
    .map((name) => `${folder}/${name}`);

export const PAGES = [
  'README.md',
  'CONTRIBUTING.md',
  'examples/README.md',
  ...pagesIn('docs'),
  ...pagesIn('templates/skill'),
];

export const textOf = (file) => fs.readFileSync(path.join(ROOT, file), 'utf8');

/** A page's anchors as GitHub makes them, its links, its code spans and its code blocks. */
export function readPage(page) {
  const found = { anchors: [], links: [], spans: [], blocks: [] };
  const tokens = new MarkdownIt().parse(textOf(page), {});

  for (const [index, { type, info, content, children }] of tokens.entries()) {
    if (type === 'heading_open') {
      const slug = tokens[index + 1].content.toLowerCase().replace(/[^\p{L}\p{N} _-]/gu, '');
      found.anchors.push(unique(slug.replaceAll(' ', '-'), found.anchors));
    }
    if (type === 'fence' || type === 'code_block') {
      const taken = found.blocks.map(({ name }) => name);
      const name = unique(`${page}#${found.anchors.at(-1)} ${info || 'text'}`, taken);
      found.blocks.push({ name, language: info, text: content });
    }
    for (const child of children ?? []) {
      if (child.type === 'code_inline') found.spans.push(child.content);
      if (child.type === 'link_open') found.links.push(child.attrGet('href'));
      if (child.type === 'image') found.links.push(child.attrGet('src'));
    }
  }
  return found;
}

function unique(name, taken) {
  let candidate = name;
  for (let number = 1; taken.includes(candidate); number++) candidate = `${name}-${number}`;
  return candidate;
}

/** Every code block, by its page, heading and language: `docs/hooks.md#the-command console`. */
export const BLOCKS = new Map(PAGES.flatMap((page) => readPage(page).blocks).map(({ name, text }) => [name, text]));

export function block(name) {
  if (!BLOCKS.has(name)) throw new Error(`The docs have no block "${name}".`);
  return BLOCKS.get(name);
}
