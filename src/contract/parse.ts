import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { decodeText, normalizeText } from '../system/decode.ts';
import { hasErrorCode, messageOf, usageError } from '../system/errors.ts';
import { sha256 } from '../system/hash.ts';
import { displayPath, inRealFolder, isFolder } from '../system/paths.ts';
import { plural } from '../system/text.ts';
import { type Check, CONTRACT_SUFFIX, type Contract, isReadOnly, type ProofKeys, TASK_TYPE_RULES } from './contract.ts';
import { splitContract } from './frontmatter.ts';
import { listedCommands } from './listed-checks.ts';
import { listedPaths } from './listed-paths.ts';
import { type Outline, outlineOf } from './markdown.ts';
import { isContractPath, resolveIds } from './names.ts';
import { Diagnostics, InvalidFileError } from './problems.ts';
import { readSettings, resolveKey, type Settings, type SourceEntry } from './read-mapping.ts';
import { FRONTMATTER_KEYS, type Frontmatter, frontmatterSchema, USER_KEY } from './schema.ts';
import { normalizeWorkspacePath } from './workspace-path.ts';

type FrontmatterSettings = Settings<Frontmatter>;

/** `file` need not exist: it gives the ids that the frontmatter leaves out, and the start of a relative workspace. */
export function parseContract(source: string | Uint8Array, file: string): Contract {
  const contractPath = inRealFolder(file);
  refuseLargeContract(Buffer.byteLength(source), contractPath);

  const text = typeof source === 'string' ? normalizeText(source) : decodeText(Buffer.from(source), contractPath);
  const diagnostics = new Diagnostics(contractPath);
  const invalid = () => new InvalidFileError('CONTRACT_INVALID', diagnostics.problems);

  const split = splitContract(text, diagnostics);
  if (split === null) throw invalid();

  const settings = readSettings(split.entries, FRONTMATTER_KEYS, frontmatterSchema, diagnostics);
  const { values } = settings;
  const ids = resolveIds(settings, diagnostics);
  const outline = outlineOf(split.body, split.bodyLine);
  const taskType = values.task_type ?? 'implementation';

  const contract: Contract = {
    path: contractPath,
    hash: sha256(source),
    ...ids,
    title: values.title ?? outline.firstHeading ?? ids.taskId,
    taskType,
    role: values.worker_role ?? TASK_TYPE_RULES[taskType].role,
    worker: values.worker?.trim().toLowerCase() ?? null,
    model: values.model ?? null,
    workspace: values.workspace === undefined ? null : resolveFolder(values.workspace, path.dirname(contractPath)),
    ...scopeOf(values, outline, diagnostics),
    ...exactPathsIn(split.entries),
    checks: checksOf(settings, outline, diagnostics),
    timeoutSeconds: values.timeout_seconds ?? null,
    sessionId: values.session_id ?? null,
    sessionReason: values.session_reason ?? null,
    diffBase: values.diff_base ?? null,
    dependsOn: [...new Set(values.depends_on)],
    ...(values.task_list !== undefined && { taskList: values.task_list }),
    expectRed: values.expect_red ?? false,
    ...(values.worktree !== undefined && { worktree: values.worktree }),
    ...(values.sandbox !== undefined && { sandbox: values.sandbox }),
    ...proofKeysFrom(values),
    extensions: Object.fromEntries(Object.entries(values).filter(([key]) => USER_KEY.test(key))),
    body: split.body,
    warnings: diagnostics.warnings,
  };

  reportMissingParts(contract, settings, diagnostics);
  if (diagnostics.problems.length > 0) throw invalid();
  return contract;
}

function scopeOf(values: Frontmatter, { sections }: Outline, diagnostics: Diagnostics) {
  const scope = values.scope ?? listedPaths(sections.get('inScope') ?? [], 'In Scope', diagnostics);
  const outOfScope = values.out_of_scope ?? listedPaths(sections.get('outOfScope') ?? [], 'Out of Scope', diagnostics);

  if (values.scope === undefined && sections.has('inScope') && scope.length === 0) {
    const message = '"In Scope" lists no path, so it limits nothing. Start a list item with each path, in backticks.';
    diagnostics.warn('SCOPE_NOT_UNDERSTOOD', message);
  }
  return { scope: [...new Set(scope)], outOfScope: [...new Set(outOfScope)] };
}

function exactPathsIn(entries: SourceEntry[]): Pick<Contract, 'exactPaths'> {
  const exactPaths = entries
    .filter(({ key }) => resolveKey(key, { known: ['scope', 'out_of_scope'] }) !== undefined)
    .flatMap(({ value }) => (value.kind === 'list' ? value.items : [value]))
    .flatMap((node) => (node.kind === 'scalar' && node.isExact ? normalizeWorkspacePath(String(node.value)) : []));
  return exactPaths.length > 0 ? { exactPaths } : {};
}

function checksOf({ values, lineOf }: FrontmatterSettings, { sections }: Outline, diagnostics: Diagnostics): Check[] {
  const listed = (report: Diagnostics) => listedCommands(sections.get('verification') ?? [], report);
  if (values.verify === undefined) return listed(diagnostics).map((command) => checkFrom({ command }));

  // A list's item has a line of its own, so this is `verify: true`, and not `- true`.
  const isSwitch = values.verify[0]?.command === 'true' && lineOf('verify', 0) === lineOf('verify');
  if (isSwitch && values.verify.length === 1 && listed(new Diagnostics(diagnostics.file)).length > 0) {
    const message =
      'verify: "true" is a command that always passes, and would be run in place of those under "Verification".';
    diagnostics.problem(lineOf('verify'), message, 'Remove this line.');
  }
  return values.verify.map(checkFrom);
}

export function checkFrom(check: NonNullable<Frontmatter['verify']>[number]): Check {
  const { command, cwd = '.', timeout_seconds: timeoutSeconds = null, junit = [], once, holdout } = check;
  return { command, cwd, timeoutSeconds, junit, ...(once && { once }), ...(holdout !== undefined && { holdout }) };
}

export function proofKeysFrom({ proof, changes_tests, known_failures }: Frontmatter): ProofKeys {
  return {
    ...(proof !== undefined && { proof }),
    ...(changes_tests && { changesTests: changes_tests }),
    ...(known_failures && { knownFailures: known_failures }),
  };
}

/** The absolute path of a folder as a person typed it. A relative one starts at `from`. */
export function resolveFolder(typed: string, from: string): string {
  // On Linux and macOS, a folder's name may hold a backslash.
  const literal = path.resolve(from, typed);
  if (typed.includes('\\') && isFolder(literal)) return literal;

  const folder = typed.replaceAll('\\', '/').replace(/^~(?=\/|$)/, () => os.homedir());
  return path.resolve(from, folder);
}

function reportMissingParts(contract: Contract, settings: FrontmatterSettings, diagnostics: Diagnostics): void {
  const addChecks = 'Add "verify: <command>" to the frontmatter, or list commands under "## Verification".';

  if (contract.taskType === 'validation' && contract.checks.length === 0 && !settings.rejected.has('verify')) {
    diagnostics.problem(settings.lineOf('task_type'), 'A validation contract needs at least one check.', addChecks);
  }
  if (isReadOnly(contract.taskType)) return;

  if (contract.scope.length === 0) {
    const addScope = 'Add "scope: [<path>]" to the frontmatter, or list paths under "## In Scope".';
    diagnostics.warn('NO_SCOPE', `The contract has no scope, so the whole workspace is in scope. ${addScope}`);
  }
  if (contract.checks.length === 0) {
    diagnostics.warn('NO_CHECKS', `The contract has no checks, so nothing shows that the work is right. ${addChecks}`);
  }
}

/** `bytes` are the very ones that were parsed and hashed. */
export function readContract(file: string): { contract: Contract; bytes: Buffer } {
  const absolute = path.resolve(file);
  const stats = orNotFound(absolute, () => fs.statSync(absolute));

  if (!stats.isFile()) {
    const message = `${displayPath(absolute)} is ${stats.isDirectory() ? 'a folder' : 'not a regular file'}.`;
    throw usageError('CONTRACT_NOT_FOUND', message, `Name a file that ends in ${CONTRACT_SUFFIX}.`);
  }

  if (!isContractPath(absolute)) {
    const message = `A contract's name ends in ${CONTRACT_SUFFIX}.`;
    const fix = `Rename the file to <phase_id>__<task_id>__<dispatch_id>${CONTRACT_SUFFIX}.`;
    throw new InvalidFileError('CONTRACT_INVALID', [{ file: absolute, line: 1, message, fix }]);
  }

  refuseLargeContract(stats.size, absolute);
  const bytes = orNotFound(absolute, () => fs.readFileSync(absolute));
  return { contract: parseContract(bytes, absolute), bytes };
}

function orNotFound<Value>(file: string, read: () => Value): Value {
  try {
    return read();
  } catch (error) {
    const [message, hint] = hasErrorCode(error, 'ENOENT', 'ENOTDIR')
      ? [`There is no contract at ${displayPath(file)}.`, 'Check the path, or write one with `agentctl new "<title>"`.']
      : [`Cannot read the contract: ${messageOf(error)}`, 'Check the path and its permissions.'];
    throw usageError('CONTRACT_NOT_FOUND', message, hint);
  }
}

const MOST_CONTRACT_BYTES = 1024 * 1024;

export function refuseLargeContract(bytes: number, file: string): void {
  if (bytes <= MOST_CONTRACT_BYTES) return;

  const message = `${displayPath(file)} has ${plural(bytes, 'byte')}, and a contract may have 1 MiB.`;
  const hint = 'Move the long material to a file in the workspace, and name that file in the contract.';
  throw usageError('CONTRACT_TOO_LARGE', message, hint);
}
