import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { BENCH } from './project.mjs';

const peer = (...parts) => [process.execPath, path.join(BENCH, ...parts)];

export const RALPHY = peer('node_modules', 'ralphy-cli', 'bin.js');
export const RALPHY_TASK = [...RALPHY, 'Write the answer.', '--claude', '--no-commit', '--no-browser'];
export const SANDCASTLE = peer('node_modules', '@ai-hero', 'sandcastle', 'dist', 'main.js');
export const SANDCASTLE_TASK = peer('sandcastle.mjs');

export function installPeers() {
  if ([RALPHY, SANDCASTLE].every(([, file]) => fs.existsSync(file))) return;
  execFileSync('npm', ['ci', '--ignore-scripts', '--no-audit', '--no-fund'], { cwd: BENCH, stdio: 'inherit' });
}
