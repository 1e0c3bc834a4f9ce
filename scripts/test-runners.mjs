// Installs real test runners under test/runners, then checks what agentctl reads from them.
// `--all` adds Maven, Gradle and dotnet, which are slow. `--record` does too, and saves their output for the quick tests.
// `--installers` tries every kind of work with every package installer, where the default tries a few.
import { existsSync, mkdirSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { installOnce, run } from './suite.mjs';

const TOOLS = ['go-nocgo=1.26', 'nodejs=24', 'pytest=9', 'pytest-xdist', 'pytest-rerunfailures', 'uv=0.12'];
const SLOW_TOOLS = ['gradle=9', 'dotnet-sdk=10'];
const DEBIAN_REPOSITORY = '/usr/share/maven-repo';

const root = path.join(import.meta.dirname, '..');
const suite = path.join(root, 'test', 'runners');
const packages = path.join(suite, 'node_modules');
const args = process.argv.slice(2);
const isOwnFlag = (arg) => ['--all', '--record', '--installers'].includes(arg);

installOnce(
  path.join(packages, '.installed-lock.json'),
  readFileSync(path.join(suite, 'package-lock.json'), 'utf8'),
  () => {
    run(suite, 'npm', 'ci', '--ignore-scripts', '--no-audit', '--no-fund');
    // Each puts its native program in place, from a package that npm has just installed.
    for (const name of ['bun', 'pnpm']) run(path.join(packages, name), process.execPath, 'install.js');
  },
);
installTools('.tools', TOOLS);
mkdirSync(path.join(packages, '.home'), { recursive: true });

if (args.includes('--installers')) {
  installTools('.poetry', ['poetry=2']);
  process.env.ALL_INSTALLERS = '1';
}
if (args.includes('--all') || args.includes('--record')) {
  if (!existsSync(path.join(DEBIAN_REPOSITORY, 'org/apache/maven/surefire'))) {
    const needed = 'maven junit4 libsurefire-java libmaven-compiler-plugin-java libmaven-resources-plugin-java';
    console.error(`The Maven and Gradle tests use Debian 12's packages. Run \`apt-get install ${needed}\`.`);
    process.exit(1);
  }
  // Maven writes to its repository.
  const repository = path.join(packages, '.home', 'maven');
  if (!existsSync(repository)) run(root, 'cp', '-RL', DEBIAN_REPOSITORY, repository);
  installTools('.slow-tools', SLOW_TOOLS);
  process.env.SLOW_RUNNERS = args.includes('--record') ? 'record' : 'run';
}
run(
  root,
  process.execPath,
  'node_modules/vitest/vitest.mjs',
  'run',
  '--root',
  suite,
  ...args.filter((arg) => !isOwnFlag(arg)),
);

function installTools(folder, names) {
  const prefix = path.join(packages, folder);
  installOnce(`${prefix}.txt`, names.join('\n'), () =>
    run(root, 'micromamba', 'create', '--yes', '--quiet', '--prefix', prefix, '--channel', 'conda-forge', ...names),
  );
}
