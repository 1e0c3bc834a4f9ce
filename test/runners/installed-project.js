import { exec } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { promisify } from 'node:util';
import { sandbox } from '../support/sandbox.js';

const PACKAGES = path.join(import.meta.dirname, 'node_modules');
const TOOLS = path.join(PACKAGES, '.tools/bin');
export const PYTHON = path.join(TOOLS, 'python3');
const PROGRAMS = {
  pnpm: 'pnpm/pnpm',
  bun: '.bin/bun',
  uv: '.tools/bin/uv',
  poetry: '.poetry/bin/poetry',
  python3: PYTHON,
};

/** Every file and link of the workspace, with its content. */
const LIST_FILES =
  'find . \\( -name .git -o -name __pycache__ \\) -prune -o -type f -exec cksum {} + -o -type l -printf "%p %l\\n" | sort';

/** A committed project with its dependencies installed. The installer's store is in the sandbox's own home folder. */
export async function installedProject(installer, registry) {
  const box = sandbox({ files: installer.files(registry), commit: false });
  for (const [name, file] of Object.entries({ ...PROGRAMS, ...installer.programs }))
    fs.symlinkSync(path.resolve(PACKAGES, file), path.join(box.bin, name));
  for (const name of ['find', 'cksum', 'sort', 'dirname', 'ln'])
    fs.symlinkSync(`/usr/bin/${name}`, path.join(box.bin, name));

  box.write(`${box.user}/.npmrc`, `registry=${registry}/\nupdate-notifier=false\n`);
  box.write(
    `${box.user}/.yarnrc`,
    `registry "${registry}/"\ndisable-self-update-check true\ncache-folder "${box.user}/yarn"\n`,
  );
  Object.assign(box.env, {
    YARN_NPM_REGISTRY_SERVER: registry,
    YARN_UNSAFE_HTTP_WHITELIST: '127.0.0.1',
    YARN_ENABLE_TELEMETRY: '0',
    PNPM_CONFIG_UPDATE_NOTIFIER: 'false',
    UV_DEFAULT_INDEX: `${registry}/simple/`,
    UV_PYTHON_DOWNLOADS: 'never',
    PIP_INDEX_URL: `${registry}/simple/`,
    PIP_DISABLE_PIP_VERSION_CHECK: '1',
    POETRY_KEYRING_ENABLED: 'false',
    ...installer.env,
  });

  box.sh = async (command) => (await promisify(exec)(command, { cwd: box.repo, env: box.env })).stdout;
  box.listFiles = () => box.sh(LIST_FILES);
  /** A task whose worker runs these commands, and then lists the workspace's files. */
  box.attempt = (command, files, keys) => {
    box.worker(`const { execSync } = await import('node:child_process');
      execSync(${JSON.stringify(command)});
      for (const file of Object.entries(${JSON.stringify(files)})) write(...file);
      signal('files', execSync(${JSON.stringify(LIST_FILES)}, { cwd: ${JSON.stringify(box.repo)} }));
      answer();`);
    return box.run({ worker: 'script', scope: ['**'], verify: [installer.check], ...keys });
  };

  await box.sh(installer.install);
  box.commit();
  return box;
}

/** Makes a package add, writing the file in place as most editors do. That also changes every hard link to it. */
export const patch = (file) => `for f in ${file}; do text=$(sed 's/a - b/b + a/' $f) && echo "$text" > $f; done`;
