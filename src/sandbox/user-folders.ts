import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { askGit } from '../git/git.ts';
import { orUndefined } from '../system/errors.ts';
import { findProgram } from '../system/processes/launch.ts';
import type { Worker } from '../workers/worker.ts';
import { type PathRule, rulesFor } from './policy.ts';

/* Where tools keep things in the user's home folder, and what a confined program may do with them. */

type Env = NodeJS.ProcessEnv;

interface ToolFiles {
  /** Writable. A missing one is created, since the tool could not do that in the sandbox. */
  folders: string[];
  /** Writable if they exist. */
  files?: string[];
  /** Read-only if they exist: they name commands that the tool would later run outside the sandbox. */
  settings?: string[];
}

export const userFolder = (env: Env): string => env.HOME || os.homedir();

function placesOf(env: Env) {
  const home = (...parts: string[]) => path.join(userFolder(env), ...parts);
  /** The folder that a variable names, else the usual one. */
  const named = (variable: string, ...usual: string[]) => {
    const value = env[variable];
    return value && path.isAbsolute(value) ? value : home(...usual);
  };
  return {
    home,
    named,
    cache: named('XDG_CACHE_HOME', '.cache'),
    data: named('XDG_DATA_HOME', '.local', 'share'),
    state: named('XDG_STATE_HOME', '.local', 'state'),
  };
}

const inside = (folder: string, ...names: string[]) => names.map((name) => path.join(folder, name));

/** The caches of the package managers that are installed. */
export function packageCaches(env: Env): PathRule[] {
  const { home, named, cache, data } = placesOf(env);
  const isMac = process.platform === 'darwin';
  const [cargo, gradle] = [named('CARGO_HOME', '.cargo'), named('GRADLE_USER_HOME', '.gradle')];
  const goPath = env.GOPATH?.split(path.delimiter)[0] || home('go');

  const byProgram: Record<string, ToolFiles> = {
    npm: { folders: [named('npm_config_cache', '.npm')] },
    pnpm: { folders: inside(env.PNPM_HOME || (isMac ? home('Library', 'pnpm') : path.join(data, 'pnpm')), 'store') },
    yarn: { folders: [home('.yarn', 'berry')] },
    bun: { folders: [home('.bun', 'install', 'cache')] },
    go: { folders: inside(path.join(goPath, 'pkg'), 'mod', 'sumdb') },
    cargo: { folders: inside(cargo, 'registry', 'git'), files: inside(cargo, '.package-cache', '.global-cache') },
    java: {
      folders: [...inside(home('.m2'), 'repository', 'wrapper'), gradle],
      settings: inside(gradle, 'init.d', 'init.gradle', 'gradle.properties'),
    },
    dotnet: { folders: [named('NUGET_PACKAGES', '.nuget', 'packages')] },
  };
  const installed = Object.entries(byProgram).filter(([program]) => findProgram(program, '/', env) !== undefined);
  const moved = ['PIP_CACHE_DIR', 'UV_CACHE_DIR', 'POETRY_CACHE_DIR', 'YARN_CACHE_FOLDER', 'GOCACHE', 'GOMODCACHE'];
  const common = [cache, ...(isMac ? [home('Library', 'Caches')] : []), ...moved.flatMap((name) => env[name] ?? [])];

  return [{ folders: common }, ...installed.map(([, files]) => files)].flatMap(rulesOfTool);
}

/** Where a known agent keeps its login and its conversations. `env` is the worker's. */
export function agentState({ kind, command }: Worker, env: Env): PathRule[] {
  const { home, named, data, state } = placesOf(env);
  const [codex, claude] = [named('CODEX_HOME', '.codex'), named('CLAUDE_CONFIG_DIR', '.claude')];
  const geminiFolder = path.join(named('GEMINI_CLI_HOME'), '.gemini');
  const gemini = {
    folders: [geminiFolder],
    settings: inside(geminiFolder, 'settings.json', 'antigravity-cli/settings.json'),
  };
  const opencodeSettings = path.join(named('XDG_CONFIG_HOME', '.config'), 'opencode');

  const byAgent: Record<string, ToolFiles> = {
    codex: { folders: [codex], settings: inside(codex, 'config.toml', 'hooks.json') },
    claude: { folders: [claude], files: [home('.claude.json')], settings: inside(claude, 'settings.json', 'hooks') },
    gemini,
    agy: gemini,
    opencode: {
      folders: [path.join(data, 'opencode'), path.join(state, 'opencode'), opencodeSettings],
      settings: inside(opencodeSettings, 'opencode.json', 'opencode.jsonc', 'plugin', 'plugins'),
    },
  };
  // An ACP worker is often one of these under another name, such as `claude-code-acp`.
  const words = kind === 'acp' ? (command ?? []).flatMap((word) => path.basename(word).split(/\W/)) : [kind];
  return Object.entries(byAgent).flatMap(([agent, files]) => (words.includes(agent) ? rulesOfTool(files) : []));
}

function rulesOfTool({ folders, files = [], settings = [] }: ToolFiles): PathRule[] {
  return [...writableFolders(folders), ...rulesFor('write', files), ...rulesFor('read', settings)];
}

/** Creates those that are missing. */
export function writableFolders(folders: string[]): PathRule[] {
  const absolute = folders.filter((folder) => path.isAbsolute(folder));
  for (const folder of absolute) orUndefined(() => fs.mkdirSync(folder, { recursive: true }));
  return rulesFor('write', absolute);
}

/** Signing keys, and the sockets of the agents that hold them. `tree` is the user's work tree. */
export async function signingKeys(env: Env, tree: string): Promise<string[]> {
  const { home, named } = placesOf(env);
  const runtime = env.XDG_RUNTIME_DIR || `/run/user/${process.getuid?.()}`;
  // It may also be a key's id, or name the public half of a key.
  const key = await askGit(['config', '--path', 'user.signingkey'], { cwd: tree });

  return [
    ...[home('.ssh'), home('.gnupg'), named('GNUPGHOME', '.gnupg')],
    ...inside(runtime, 'gnupg', 'keyring/ssh', 'gcr/ssh', 'ssh-agent.socket', 'openssh_agent'),
    ...(env.SSH_AUTH_SOCK ? [path.resolve(env.SSH_AUTH_SOCK)] : []),
    ...(key ? [path.resolve(tree, key.replace(/\.pub$/, ''))] : []),
  ];
}
