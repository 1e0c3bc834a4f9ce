// Loads the bundle's parts with the bytecode that the build left beside them, which saves most of a command's time.
// V8 turns down bytecode from another version of itself, and then compiles the source as usual.
const fs = require('node:fs');
const { Script } = require('node:vm');

const loaded = new Map();
let folder;

module.exports = (program) => {
  folder = `${__dirname}/../dist/${program}`;
  load('./main.cjs');
};

function load(name) {
  if (!name.startsWith('./')) return require(name);
  if (loaded.has(name)) return loaded.get(name).exports;

  const part = { exports: {} };
  loaded.set(name, part);

  const filename = folder + name.slice(1);
  const script = new Script(fs.readFileSync(filename, 'utf8'), { filename, cachedData: bytecodeOf(filename) });
  script.runInThisContext()(part, part.exports, load, filename);
  return part.exports;
}

function bytecodeOf(filename) {
  try {
    return fs.readFileSync(`${filename}.bin`);
  } catch {
    return undefined;
  }
}
