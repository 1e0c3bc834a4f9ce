// Runs `agentctl prove` on each of a project's latest commits, to see how often honest work is held.
import { execFileSync, spawnSync } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { fileURLToPath } from 'node:url';
import { parseArgs } from 'node:util';

const USAGE = `Usage: node bench/history.mjs <clone> <count> [options]

  --source <pathspec>  Take only commits that change these files. Repeat it for more
  --skip <regex>       Leave out commits whose subject matches
  --from <commit>      The newest commit to consider. Default: HEAD
  --install <command>  Runs in the clone after each checkout
  --verify <command>   A check, in place of the discovered ones. Repeat it for more
  --out <folder>       Keeps the JSON of each proof there`;

const AGENTCTL = fileURLToPath(new URL('../bin/agentctl.js', import.meta.url));
const OUTCOMES = ['proved', 'held', 'failed', 'error'];
const text = { type: 'string' };
const list = { type: 'string', multiple: true, default: [] };

try {
  const { values, positionals } = parseArgs({
    allowPositionals: true,
    options: { source: list, skip: text, from: text, install: text, verify: list, out: text },
  });
  const [clone, count] = positionals;
  if (positionals.length !== 2 || !/^[1-9]\d*$/.test(count)) throw new Error(USAGE);
  measure({ ...values, clone, count: Number(count) });
} catch (error) {
  console.error(error.message);
  process.exitCode = 2;
}

function measure(options) {
  const { clone, out } = options;
  if (git(clone, 'status', '--porcelain') !== '')
    throw new Error(`${clone} has uncommitted files, which would count as part of every commit. Use a fresh clone.`);

  const commits = chooseCommits(options);
  const start = git(clone, 'branch', '--show-current') || git(clone, 'rev-parse', 'HEAD');
  const home = fs.mkdtempSync(path.join(os.tmpdir(), 'agentctl-history-'));
  const outcomes = [];
  if (out) fs.mkdirSync(out, { recursive: true });

  try {
    for (const { hash, subject } of commits) {
      git(clone, 'checkout', '--quiet', '--detach', hash);
      const result = proveHead(options, home);
      if (out) fs.writeFileSync(path.join(out, `${hash}.json`), JSON.stringify(result, null, 2));

      const outcome = result.verdict ?? 'error';
      const codes = (result.reasons ?? []).map(({ code }) => code);
      const said = result.proof?.summary ?? result.error?.message;
      console.log([hash, outcome.padEnd(6), ...new Set(codes), said, `(${subject})`].join('  '));
      outcomes.push(outcome);
    }
  } finally {
    fs.rmSync(home, { recursive: true, force: true });
    git(clone, 'checkout', '--quiet', start);
  }

  const totals = OUTCOMES.map((outcome) => `${outcomes.filter((one) => one === outcome).length} ${outcome}`);
  console.log(`\n${outcomes.length} commits: ${totals.join(', ')}`);
}

/** Newest first. Each has exactly one parent, which is its base. */
function chooseCommits({ clone, count, source, skip, from = 'HEAD' }) {
  const log = git(clone, 'log', '--min-parents=1', '--max-parents=1', '--format=%h %s', from, '--', ...source);
  return [...log.matchAll(/^(\w+) ?(.*)$/gm)]
    .map(([, hash, subject]) => ({ hash, subject }))
    .filter(({ subject }) => skip === undefined || !new RegExp(skip, 'i').test(subject))
    .slice(0, count);
}

function proveHead({ clone, install, verify }, home) {
  const options = { cwd: clone, encoding: 'utf8', maxBuffer: Infinity, env: { ...process.env, AGENTCTL_HOME: home } };
  if (install) {
    const { status, stderr } = spawnSync(install, { ...options, shell: true });
    if (status !== 0) return { error: { message: `The install failed: ${stderr.trim()}` } };
  }

  const checks = verify.flatMap((command) => ['--verify', command]);
  const { stdout, stderr } = spawnSync(process.execPath, [AGENTCTL, 'prove', 'HEAD~1', '--json', ...checks], options);
  return stdout === '' ? { error: { message: stderr.trim() } } : JSON.parse(stdout);
}

function git(cwd, ...args) {
  return execFileSync('git', ['-C', cwd, ...args], { encoding: 'utf8', maxBuffer: Infinity, stdio: 'pipe' }).trim();
}
