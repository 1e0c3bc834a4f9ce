import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import { parseArgs } from 'node:util';

/* The stand-in for `gh` that gh.js installs. Each flag and JSON field here is in the `--help` of gh 2.102. */

const [file, group, verb, ...args] = process.argv.slice(2);
const state = JSON.parse(fs.readFileSync(file, 'utf8'));
state.calls.push([group, verb, ...args]);
process.on('exit', () => fs.writeFileSync(file, JSON.stringify(state)));

const COMMANDS = {
  'issue view': { flags: ['json', 'repo'], fields: ['number', 'title', 'body', 'url', 'state'], run: viewIssue },
  'repo view': { flags: ['json'], fields: ['url', 'nameWithOwner', 'defaultBranchRef'], run: viewRepository },
  'pr list': {
    flags: ['json', 'repo', 'head', 'base', 'state', 'limit'],
    fields: ['number', 'url', 'state', 'baseRefName', 'headRefName', 'headRefOid', 'headRepositoryOwner'],
    run: listPullRequests,
  },
  'pr create': { flags: ['repo', 'head', 'base', 'title', 'body-file'], run: createPullRequest },
};

function fail(message, code = 1) {
  console.error(message);
  process.exit(code);
}

const git = (...words) => spawnSync('git', words, { encoding: 'utf8' }).stdout.trim();
const ownerOf = (url) => url.split('/').at(-2);

/** `forks` maps an owner to the name of the remote that stands for that owner's repository. */
function tipOf(owner, branch) {
  const remote = state.forks?.[owner] ?? (git('remote').split('\n').includes('upstream') ? 'upstream' : 'origin');
  return git('ls-remote', remote, `refs/heads/${branch}`).split('\t')[0];
}

function viewIssue(_, [number]) {
  const issue = state.issues.find((one) => String(one.number) === number);
  if (!issue) fail(`GraphQL: Could not resolve to an issue or pull request with the number of ${number}.`);
  return { state: 'OPEN', url: `${state.url}/issues/${number}`, ...issue };
}

function viewRepository() {
  const nameWithOwner = state.url.split('/').slice(-2).join('/');
  return { url: state.url, nameWithOwner, defaultBranchRef: { name: 'main' } };
}

function listPullRequests({ head, state: wanted = 'open' }) {
  return state.pullRequests
    .filter((one) => one.headRefName === head && [one.state.toLowerCase(), 'all'].includes(wanted))
    .toReversed();
}

function createPullRequest({ head, base, title, 'body-file': bodyFile }) {
  if (!title || !bodyFile) fail('must provide `--title` and `--body` when not running interactively');
  const [headRefName, login = ownerOf(state.url)] = head.split(':').toReversed();
  const headRefOid = tipOf(login, headRefName);
  if (!headRefOid) fail('pull request create failed: GraphQL: Head ref must be a branch');
  if (!tipOf(ownerOf(state.url), base)) fail('pull request create failed: GraphQL: Base ref must be a branch');
  if (listPullRequests({ head: headRefName }).some((one) => one.headRepositoryOwner.login === login))
    fail(`a pull request for branch "${head}" into branch "${base}" already exists`);

  const number = state.pullRequests.length + 101;
  const url = `${state.url}/pull/${number}`;
  const body = fs.readFileSync(bodyFile === '-' ? 0 : bodyFile, 'utf8');
  const branches = { baseRefName: base, headRefName, headRefOid, headRepositoryOwner: { login } };
  state.pullRequests.push({ number, url, state: 'OPEN', title, body, ...branches });
  // The pull request exists, but its creator never learns of it.
  if (state.losesAnswer) fail('Post "https://github.example/api/graphql": unexpected EOF');
  return url;
}

function parse({ flags }) {
  const options = Object.fromEntries(flags.map((flag) => [flag, { type: 'string' }]));
  try {
    return parseArgs({ args, options, allowPositionals: true });
  } catch (error) {
    return fail(`unknown flag: ${error.message}`);
  }
}

const name = `${group} ${verb}`;
const command = COMMANDS[name] ?? fail(`unknown command "${name}" for "gh"`);
const { values, positionals } = parse(command);
const fields = values.json?.split(',');
for (const field of fields ?? []) if (!command.fields.includes(field)) fail(`Unknown JSON field: "${field}"`);
if (!state.isLoggedIn) fail('To get started with GitHub CLI, please run:  gh auth login', 4);
if (state.failing[name]) fail(state.failing[name]);

const answer = command.run(values, positionals);
const pick = (item) => Object.fromEntries(fields.map((field) => [field, item[field]]));
console.log(fields ? JSON.stringify(Array.isArray(answer) ? answer.map(pick) : pick(answer)) : answer);
