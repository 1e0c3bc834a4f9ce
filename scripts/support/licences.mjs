import { existsSync, readdirSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { root } from './run.mjs';

const PACKAGE_FOLDER = /^.*node_modules\/(@[^/]+\/)?[^/]+/;

/** The licence of every package that went into a bundle, which those licences ask of any copy. */
export function bundledLicences({ inputs }) {
  const sources = Object.keys(inputs).sort();
  const folders = new Set(sources.flatMap((file) => PACKAGE_FOLDER.exec(file)?.[0] ?? []));
  const sourcesIn = (folder) => sources.filter((file) => file.startsWith(`${folder}/`));
  const notices = new Set([...folders].map((folder) => noticeOf(folder, sourcesIn(folder))));

  return ['The files in this folder include code from these packages.', ...notices].join(`\n\n${'-'.repeat(80)}\n`);
}

function noticeOf(folder, sources) {
  const manifest = JSON.parse(read(folder, 'package.json'));
  const files = readdirSync(path.join(root, folder)).filter((file) => /^(licen[sc]e|copying|notice)/i.test(file));
  const texts = files.length > 0 ? files.map((file) => read(folder, file)) : [standardText(manifest)];

  return [`${manifest.name} ${manifest.version}`, ...texts, ...sources.flatMap(copyrightComments)].join('\n\n');
}

/** For a package that names its licence but ships no text. */
function standardText({ name, license, author }) {
  const file = `scripts/licences/${license}.txt`;
  if (existsSync(path.join(root, file))) return `By ${author?.name ?? author} (${license})\n\n${read(file)}`;

  console.error(`${name} has no licence file. If its licence (${license}) allows bundling, put the text in ${file}.`);
  process.exit(1);
}

/** Credits for code that a package took from elsewhere. The bundler drops most comments. */
function copyrightComments(source) {
  const comments = read(source).match(/^\/\*[\s\S]*?\*\//gm) ?? [];
  return comments.filter((comment) => /copyright/i.test(comment));
}

function read(...parts) {
  return readFileSync(path.join(root, ...parts), 'utf8').trim();
}
