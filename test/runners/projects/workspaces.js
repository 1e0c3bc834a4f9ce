import { SUM_TESTS } from '../../proof/project.js';
import { INSTALLERS } from './installers.js';

/* Projects with two members. The tests are in `app`, and reach the faulty `lib` only by its package's name. */

const json = (value) => `${JSON.stringify(value, null, 2)}\n`;
const member = (name, rest) => json({ name, version: '1.0.0', type: 'module', ...rest });

function workspaces(installer, rest) {
  const { 'src/sum.js': source, 'test/sum.test.js': _, ...atRoot } = installer.files();
  return {
    ...installer,
    source: 'packages/lib/index.js',
    files: () => ({
      ...atRoot,
      'package.json': json({ name: 'calc', private: true, workspaces: ['packages/*'] }),
      'packages/lib/package.json': member('@calc/lib', { main: 'index.js', dependencies: { wrong: '1.0.0' } }),
      'packages/lib/index.js': source,
      'packages/app/package.json': member('app', {
        scripts: { test: 'node --test' },
        dependencies: { '@calc/lib': '1.0.0' },
      }),
      'packages/app/src/sum.js': "export * from '@calc/lib';\n",
      'packages/app/test/sum.test.js': SUM_TESTS,
    }),
    check: 'yarn workspace app run test',
    add: (name) => `yarn workspace @calc/lib add ${name}`,
    ...rest,
  };
}

export const WORKSPACES = {
  'npm workspaces': workspaces(INSTALLERS['Yarn 1'], {
    programs: { npm: '.tools/bin/npm' },
    install: 'npm install --no-audit',
    check: 'npm test --workspace app',
    add: (name) => `npm install --no-audit --workspace @calc/lib ${name}`,
  }),
  'Yarn 1 workspaces': workspaces(INSTALLERS['Yarn 1']),
  'Yarn 4 workspaces': workspaces(INSTALLERS['Yarn 4']),
  "Yarn 4 workspaces with Plug'n'Play": workspaces(INSTALLERS["Yarn 4 with Plug'n'Play"], { install: 'yarn install' }),
};
