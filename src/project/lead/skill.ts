import fs from 'node:fs';
import path from 'node:path';
import { ifPresent } from '../../system/files.ts';
import { sha256 } from '../../system/hash.ts';
import { renderTemplate } from '../../system/package.ts';
import type { FileEdit } from '../edits.ts';

const PAGES = [
  'SKILL.md',
  'contract-guide.md',
  'contract-template.md',
  'longrun.md',
  'phases.md',
  'pipeline.md',
  'review-checklist.md',
  'windows.md',
];

const STAMP = /\n<!-- agentctl [0-9a-f]{12} -->\n$/;

/** Each page ends with a stamp of its own text. One that no longer fits its stamp has been edited, and is left alone. */
export function skillFiles(folder: string): FileEdit[] {
  return PAGES.map((page) => {
    const file = path.join(folder, page);
    const existing = ifPresent(() => fs.readFileSync(file));
    const current = stamped(renderTemplate(`skill/${page}`));
    const text = existing?.toString().replaceAll('\r\n', '\n');

    if (existing === undefined || text === undefined) return { path: file, content: Buffer.from(current) };
    if (text !== stamped(text.replace(STAMP, ''))) return { path: file, content: existing, isUsersOwn: true };
    return { path: file, content: text === current ? existing : Buffer.from(current) };
  });
}

function stamped(text: string): string {
  return `${text}\n<!-- agentctl ${sha256(text).slice(0, 12)} -->\n`;
}
