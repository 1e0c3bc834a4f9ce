import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { ROOT } from '../support/sandbox.js';
import { PAGES, readPage } from './markdown.js';

function resolves(page, link) {
  const [file, anchor] = decodeURI(link).split('#');
  const target = file === '' ? page : path.posix.join(path.posix.dirname(page), file);
  return fs.existsSync(path.join(ROOT, target)) && (anchor === undefined || readPage(target).anchors.includes(anchor));
}

test('a link to a missing file or heading does not resolve', () => {
  const links = ['tasks.md#undo', '#keys', 'nothing.md', 'tasks.md#nothing', '#in-scope'];
  expect(links.filter((link) => resolves('docs/contracts.md', link))).toEqual(['tasks.md#undo', '#keys']);
});

test.each(PAGES)('every relative link and anchor in %s resolves', (page) => {
  expect(readPage(page).links.filter((link) => !/^[a-z]+:/.test(link) && !resolves(page, link))).toEqual([]);
});

test('the README links to every page', () => {
  const pages = PAGES.filter((page) => page !== 'README.md' && !page.startsWith('templates/'));
  expect(readPage('README.md').links).toEqual(expect.arrayContaining(pages));
});
