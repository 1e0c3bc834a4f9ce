import { execFileSync, spawnSync } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { onTestFinished } from 'vitest';

const TMPFS = ['-t', 'tmpfs', '-o', 'size=4m', 'agentctl-test'];

/** Mounting takes root, and a container may forbid it even then. */
export const canMount = (() => {
  const folder = fs.mkdtempSync(path.join(os.tmpdir(), 'agentctl-mount-'));
  const isMounted = spawnSync('mount', [...TMPFS, folder]).status === 0;
  if (isMounted) execFileSync('umount', [folder]);
  fs.rmdirSync(folder);
  return isMounted;
})();

/** Moves a folder onto a small disk of its own, which `fill` leaves with `spareBytes` free. */
export function smallDisk(folder) {
  const contents = `${folder}.before`;
  const ballast = path.join(folder, 'ballast.local');

  fs.mkdirSync(folder, { recursive: true });
  fs.renameSync(folder, contents);
  fs.mkdirSync(folder);
  execFileSync('mount', [...TMPFS, folder]);
  onTestFinished(() => execFileSync('umount', ['--lazy', folder]));
  fs.cpSync(contents, folder, { recursive: true });

  return {
    fill(spareBytes = 0) {
      const { bavail, bsize } = fs.statfsSync(folder);
      fs.appendFileSync(ballast, Buffer.alloc(Math.max(0, bavail * bsize - spareBytes)));
    },
    free: () => fs.rmSync(ballast),
  };
}

/** Options for a command none of whose processes can grow a file past this size. It takes no privilege. */
export const withFilesUpTo = (kibibytes) => ({ through: ['bash', '-c', `ulimit -f ${kibibytes}; exec "$@"`, 'bash'] });

/** Options for a command that file modes hold back, as they do not hold back root. */
export function heedingModes() {
  if (process.getuid() !== 0) return {};

  const setpriv = execFileSync('sh', ['-c', 'command -v setpriv'], { encoding: 'utf8' }).trim();
  return { through: [setpriv, '--bounding-set=-dac_override,-dac_read_search', '--inh-caps=-all'] };
}

/** The bytes of every file below a folder. */
export function contentsOf(folder) {
  const files = fs.readdirSync(folder, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
  const paths = files.map((entry) => path.join(entry.parentPath, entry.name));
  return Object.fromEntries(paths.map((file) => [file, fs.readFileSync(file, 'base64')]));
}
