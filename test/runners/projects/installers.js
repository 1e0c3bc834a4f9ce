import { SUM_TESTS, WRONG } from '../../proof/project.js';
import { WHEEL_BUILDER } from '../registry.js';

/*
 * A small project for each installer. Its one failing test is mended by `fix`, by `use('right')`, or by patching the
 * package `wrong`. `stray` installs the package `right` and declares it nowhere.
 */

const NODE = {
  source: 'src/sum.js',
  use: (name) => `import one from '${name}';\nexport const { sum } = one;\nexport const double = (a) => a * 2;\n`,
  fix: WRONG.replace('-', '+'),
  installed: (name) => `node_modules/${name}/index.js`,
  newTest: ['test/more.test.js', SUM_TESTS.replace('adds', 'sums').replace('doubles', 'twice')],
};

function node(program, { files, ignore = '', ...rest } = {}) {
  const manifest = { name: 'calc', type: 'module', scripts: { test: 'node --test' }, dependencies: { wrong: '1.0.0' } };
  return {
    ...NODE,
    files: () => ({
      '.gitignore': `node_modules/\n${ignore}`,
      'package.json': `${JSON.stringify(manifest, null, 2)}\n`,
      'src/sum.js': NODE.use('wrong'),
      'test/sum.test.js': SUM_TESTS,
      ...files,
    }),
    install: `${program} install`,
    check: `${program} run test`,
    add: (name) => `${program} add ${name}`,
    stray: `${program} add right && git checkout -- .`,
    ...rest,
  };
}

const BERRY = { programs: { yarn: '@yarnpkg/cli-dist/bin/yarn.js' }, ignore: '.yarn/\n.pnp.*\n' };

const PYTHON_TESTS = `import unittest
from calc import add

class T(unittest.TestCase):
    def test_adds(self):
        self.assertEqual(add(2, 3), 5)
`;
const PYTHON = {
  source: 'src/calc/__init__.py',
  use: (name) => `from ${name} import add\n`,
  fix: 'def add(a, b):\n    return a + b\n',
  installed: (name) => `.venv/lib/python*/site-packages/${name}.py`,
  newTest: ['test_more.py', PYTHON_TESTS],
};
const PROJECT = '[project]\nname = "calc"\nversion = "1.0.0"\nrequires-python = ">=3.11"\n';
const backend = (requires, name) => `[build-system]\nrequires = [${requires}]\nbuild-backend = "${name}"\n`;

function python(files, rest) {
  return {
    ...PYTHON,
    files: (registry) => ({
      '.gitignore': '.venv/\n__pycache__/\n',
      [PYTHON.source]: PYTHON.use('wrong'),
      'test_calc.py': PYTHON_TESTS,
      ...files(registry),
    }),
    ...rest,
  };
}

const uvFiles = () => ({
  'pyproject.toml': `${PROJECT}dependencies = ["wrong"]\n[dependency-groups]\ndev = ["helper"]\n${backend('"uv_build"', 'uv_build')}`,
});
const UV = { install: 'uv sync', check: 'uv run unit', add: (name) => `uv add ${name}`, stray: 'uv pip install right' };

const poetryFiles = (registry) => ({
  'pyproject.toml':
    `${PROJECT}dependencies = ["wrong"]\n[dependency-groups]\ndev = ["helper"]\n` +
    `[[tool.poetry.source]]\nname = "local"\nurl = "${registry}/simple/"\n${backend('"poetry-core"', 'poetry.core.masonry.api')}`,
});
const POETRY = {
  install: 'poetry install',
  check: 'poetry run unit',
  add: (name) => `poetry add ${name}`,
  stray: 'poetry run pip install right',
};

const pipFiles = () => ({
  'pyproject.toml': `${PROJECT}dependencies = [\n]\n${backend('', 'backend')}backend-path = ["."]\n`,
  'backend.py': WHEEL_BUILDER,
  'requirements.txt': 'wrong\nhelper\n',
});
const pip = (create, install) => ({
  install: `${create} .venv && ${install} -r requirements.txt -e .`,
  check: '.venv/bin/unit',
  add: (name) => `echo ${name} >> requirements.txt && ${install} -r requirements.txt`,
  stray: `${install} right`,
});

/** As Poetry is by default: its environment is in the user's cache folder. */
export const POETRY_ELSEWHERE = python(poetryFiles, POETRY);

export const INSTALLERS = {
  pnpm: node('pnpm', {
    // The first `pnpm run` after `pnpm add` may rewrite pnpm's state file, by the files' times. Here the worker does it.
    add: (name) => `pnpm add ${name} && (pnpm run test || true)`,
  }),
  'Yarn 1': node('yarn', { programs: { yarn: 'yarn/bin/yarn.js' } }),
  'Yarn 4': node('yarn', { ...BERRY, files: { '.yarnrc.yml': 'nodeLinker: node-modules\n' } }),
  "Yarn 4 with Plug'n'Play": node('yarn', {
    ...BERRY,
    install: 'yarn install && yarn unplug wrong',
    add: (name) => `yarn add ${name} && yarn unplug ${name}`,
    installed: (name) => `.yarn/unplugged/*/node_modules/${name}/index.js`,
  }),
  Bun: node('bun'),
  uv: python(uvFiles, UV),
  Poetry: python(
    (registry) => ({ ...poetryFiles(registry), 'poetry.toml': 'virtualenvs.in-project = true\n' }),
    POETRY,
  ),
  pip: python(pipFiles, pip('python3 -m venv', '.venv/bin/pip install')),
  'uv pip': python(pipFiles, pip('uv venv', 'uv pip install')),
};
