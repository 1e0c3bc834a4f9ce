import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import { API } from 'typescript/sync';
import { ROOT } from '../support/sandbox.js';
import { factsOfValue } from './facts.js';
import { manifest, PACKAGE, schemaOf } from './package.js';

const entry = manifest.exports['.'];
export const loadLibrary = () => import(pathToFileURL(path.join(PACKAGE, entry.default)));

/** The package's entry points, the library's values, and its types with their members. */
export async function exportFacts(box) {
  const library = await loadLibrary();
  const contract = box.contract();

  return [
    `package ${manifest.name}`,
    ...Object.keys(manifest.bin).map((name) => `program ${name}`),
    ...Object.keys(manifest.exports).map((name) => `entry ${name}`),
    ...Object.entries(library).map(([name, value]) => `value ${name}: ${typeof value}`),
    ...factsOfValue('parseContract()', library.parseContract?.(box.read(contract), contract)),
    ...declaredTypes(box.root),
  ];
}

/** The exit code of each way in which a run can fall short. */
export async function runExitFacts() {
  const { exitCodeOf } = await loadLibrary();
  const [workerError] = schemaOf('result').properties.workerError.anyOf;

  return workerError.properties.code.enum.map(
    (code) => `a run that ends as ${code}: exit ${exitCodeOf?.({ deliverable: false, workerError: { code } })}`,
  );
}

/** The build writes no declarations, so they are written into `folder` as packing would write them. */
function declaredTypes(folder) {
  const tsc = path.join(ROOT, 'node_modules/typescript/bin/tsc');
  const declarations = path.join(folder, entry.types);
  execFileSync(process.execPath, [tsc, '--project', PACKAGE, '--noCheck', '--outDir', path.dirname(declarations)]);
  fs.symlinkSync(path.join(ROOT, 'node_modules'), path.join(folder, 'node_modules'));

  const api = new API({ cwd: folder });
  try {
    const { checker } = api.createProgram([declarations], { strict: true }).getProject();

    return checker.getExportsOfModule(checker.getSymbolOfSourceFile(declarations)).flatMap((symbol) => {
      const type = checker.getDeclaredTypeOfSymbol(symbol);
      const variants = type.isUnionType() ? type.getTypes() : [type];
      const details = variants.flatMap((variant) =>
        variant.isStringLiteralType()
          ? `may be "${variant.value}"`
          : checker.getPropertiesOfType(variant).map(({ name }) => `has ${name}`),
      );
      return [`declaration ${symbol.name}`, ...details.map((detail) => `declaration ${symbol.name}: ${detail}`)];
    });
  } finally {
    api.close();
  }
}
