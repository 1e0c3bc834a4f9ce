import fs from 'node:fs';
import path from 'node:path';

/** A path inside the installed package. This module sits at different depths in the source and in the bundle. */
export function packagePath(...parts: string[]): string {
  let folder = path.dirname(import.meta.filename);
  while (!fs.existsSync(path.join(folder, 'package.json')) && folder !== path.dirname(folder)) {
    folder = path.dirname(folder);
  }
  return path.join(folder, ...parts);
}

export function packageVersion(): string {
  return JSON.parse(fs.readFileSync(packagePath('package.json'), 'utf8')).version;
}

/**
 * Fills the `{{slots}}` of a file under `templates/`. Values are never expanded in turn, and a paragraph that is one
 * empty slot disappears.
 */
export function renderTemplate(name: string, values: Record<string, string> = {}): string {
  const template = fs.readFileSync(packagePath('templates', name), 'utf8').replaceAll('\r\n', '\n');

  return template
    .replace(/^\{\{(\w+)\}\}\n\n?/gm, (paragraph, slot: string) => (values[slot] === '' ? '' : paragraph))
    .replace(/\{\{(\w+)\}\}/g, (_, slot: string) => {
      const value = values[slot];
      if (value === undefined) throw new Error(`templates/${name} has a slot "${slot}" with no value`);
      return value;
    });
}
