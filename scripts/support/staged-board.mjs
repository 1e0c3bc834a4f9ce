import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { launchChromium } from '../../test/support/chromium.js';
import { root } from './run.mjs';

const BIN = path.join(root, 'bin/agentctl.js');

/** Calls `work` with a board on a temporary home, a browser, and the means to put example projects there. */
export async function withStagedBoard(work) {
  const scratch = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), 'agentctl-board-')));
  const env = { PATH: process.env.PATH, HOME: scratch, AGENTCTL_HOME: path.join(scratch, 'home') };
  fs.writeFileSync(path.join(scratch, '.gitconfig'), '[user]\nname = Example\nemail = example@example.com\n');

  function example(name, prepare = () => {}) {
    const cwd = path.join(scratch, name);
    const run = (program, ...args) => spawnSync(program, args, { cwd, env, encoding: 'utf8' }).stdout;
    fs.cpSync(path.join(root, 'examples', name), cwd, { recursive: true });
    prepare(cwd);

    run('git', 'init', '--initial-branch=main');
    run('git', 'add', '--all');
    run('git', 'commit', '--message=Start');
    return (...args) => JSON.parse(run(process.execPath, BIN, ...args, '--json'));
  }

  const browser = await launchChromium();
  const board = spawn(process.execPath, [BIN, 'ui', '--json'], {
    cwd: scratch,
    env,
    stdio: ['ignore', 'pipe', 'inherit'],
  });
  try {
    const { url } = JSON.parse(await once(board.stdout, 'data'));
    await work({ url, browser, example, home: env.AGENTCTL_HOME });
  } finally {
    board.kill();
    await browser.close();
    fs.rmSync(scratch, { recursive: true, force: true, maxRetries: 5 });
  }
}
