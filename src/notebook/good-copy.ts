import fs from 'node:fs';
import path from 'node:path';
import { copyAtomically, ifPresent } from '../system/files.ts';
import { flawOfPage, LARGEST_PAGE_BYTES, NOTEBOOK, PAGES } from './format.ts';
import { archive, notebookPath } from './notebook.ts';

export function saveGoodCopy(root: string, copyFolder: string): void {
  for (const page of PAGES) copyAtomically(notebookPath(root, page), path.join(copyFolder, page));
}

/** Puts back the pages that are missing or broken, and says what was wrong. What they held is archived. */
export function restoreGoodCopy(root: string, copyFolder: string, objective: string): string[] {
  const broken = PAGES.flatMap((page) => {
    const [bytes, good] = [readPage(notebookPath(root, page)), readPage(path.join(copyFolder, page))];
    if (good === undefined || bytes?.equals(good)) return [];

    const flaw = flawOfPage(`${NOTEBOOK}/${page}`, bytes, objective);
    return flaw === null ? [] : { page, flaw };
  });
  if (broken.length === 0) return [];

  // A worker may have put a file, or a link to nowhere, in the folder's place.
  const folder = notebookPath(root);
  if (ifPresent(() => fs.lstatSync(folder)) && !ifPresent(() => fs.statSync(folder))?.isDirectory())
    fs.renameSync(folder, path.join(fs.mkdtempSync(`${copyFolder}-displaced-`), NOTEBOOK));

  archive(
    root,
    broken.map(({ page }) => page),
  );
  for (const { page } of broken) copyAtomically(path.join(copyFolder, page), notebookPath(root, page));
  return broken.map(({ flaw }) => flaw);
}

function readPage(file: string): Buffer | undefined {
  const stats = ifPresent(() => fs.statSync(file));
  return stats?.isFile() && stats.size <= LARGEST_PAGE_BYTES ? fs.readFileSync(file) : undefined;
}
