import { spawnSync } from 'node:child_process';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { dangerOf } from '../../src/guards/worker/destructive.ts';
import { commandsIn } from '../../src/shell/commands.ts';
import { WrittenFiles } from '../../src/workers/written-files.ts';
import { scratch } from '../contract/scratch.js';

// The commands in these two lists are only ever read. Nothing here runs them.
const ROOT = '/tmp/projects/shop';
const PLACES = { root: ROOT, kept: [ROOT, '/tmp/state'], holdsSource: (folder) => folder === 'src/build' };
const SEEDED = { seed: 20, numRuns: 300 };

const isDenied = (script) =>
  commandsIn(script, ROOT, { HOME: '/home/someone' }).some((command) => dangerOf(command, PLACES) !== null);
const lines = (text) => text.trim().split(/\n\s*/);

const DESTRUCTIVE = lines(String.raw`
  rm -rf src
  rm -fr src
  rm -r -f src
  rm src -Rf
  rm --force --recursive -- src
  /bin/rm -rf dist src
  \rm -rf .
  rm -rf *
  rm -rf ~
  rm -rf dist/../src
  rm -rf src/build
  rm -rf {dist,src}
  rm -rf /tmp
  rm -rf /tmp/*
  rm -rf /tmp/projects
  rm -rf /tmp/state/runs
  rm -rf "$UNSET/dist"
  rm -rf /tmp/$UNSET
  cd /srv && rm -rf dist
  cd "$UNSET"; rm -rf dist
  (cd /tmp/x); rm -rf y
  folder=src; rm -rf $folder
  ls | xargs rm -rf
  ls | xargs -I {} rm -rf {}
  find src -delete
  find . -type d -exec rm -rf {} +
  find . -type f -name "*" -delete
  function f { rm -rf docs; }; f
  for d in dist src; do rm -rf "$d"; done
  for a in dist; do for b in out; do ls; done; done; rm -rf src
  for ((i=3; i>0; i--)) do rm -rf src; done
  (( $(rm -rf src) > 1 ))
  ((ls); (rm -rf src))
  git stash drop
  sqlite3 :memory: "attach 'app.db' as a; drop table a.t"
  git reset --hard
  git reset HEAD~1 --hard
  git -C web -c core.pager=cat reset --hard
  git clean -fd
  git clean -d -x --force
  git restore .
  git restore --source HEAD --staged --worktree :/
  git checkout -- .
  git checkout -f main
  git push --force
  git push origin main -uf
  git push origin +main
  git push --force-with-lease=main origin
  psql -c "DROP TABLE users"
  mysql --execute="select 1; drop  table users"
  echo "drop table users;" | sqlite3 app.db
  docker exec db psql -c "TRUNCATE users"`);

const HARMLESS = lines(`
  grep "rm -rf" src
  grep -rn 'git reset --hard' docs
  echo rm -rf src
  echo '$(rm -rf src)'
  echo "a; rm -rf src"
  ls # ; rm -rf src
  git commit -m "Never git push --force; DROP TABLE users"
  grep -i "DROP TABLE" schema.sql
  sqlite3 app.db "select * from log where text = 'a; DROP TABLE x'"
  command -v rm -rf src
  rm src/old.js
  for d in dist coverage; do rm -rf "$d"; done
  rm -rf test-results playwright-report
  sqlite3 :memory: "create table t(a); drop table t"
  rm -rf dist build/ node_modules web/.next cmake-build-debug
  rm -rf ./dist/* {coverage,out}
  rm -rf /tmp/scratch /tmp/run-$$ "$TMPDIR/x"
  folder=$(mktemp -d); rm -rf "$folder"
  folder=$("mktemp" -d); rm -rf "$folder"
  cd /tmp/x && rm -rf y
  rm -rf dist 2>/dev/null
  find . -name __pycache__ -exec rm -rf {} +
  find . -name node_modules | xargs rm -rf
  find . -name "*.pyc" -delete
  git reset --soft HEAD~1
  git clean -nfd
  git restore src/sum.js
  git restore --staged .
  git checkout -b fix
  git push -u origin fix`);

test.each(DESTRUCTIVE)('`%s` is denied', (script) => expect(isDenied(script)).toBe(true));
test.each(HARMLESS)('`%s` passes', (script) => expect(isDenied(script)).toBe(false));

test('a here-document is data, unless a shell or a database reads it or it holds a substitution', () => {
  expect(isDenied("cat > notes.md <<'END'\nrm -rf src\n`git clean -f`\nEND\nls")).toBe(false);
  expect(isDenied("git commit -m \"$(cat <<'END'\nDon't (ever) rm -rf src\nEND\n)\"")).toBe(false);
  expect(isDenied("cat <<'END'\ntext\nEND\nrm -rf src")).toBe(true);
  expect(isDenied('cat <<END\n$(rm -rf src)\nEND')).toBe(true);
  expect(isDenied('bash <<END\nrm -rf src\nEND')).toBe(true);
  expect(isDenied('psql <<END\nDROP TABLE users;\nEND')).toBe(true);
  expect(isDenied('echo $((1 << 2))\nrm -rf src')).toBe(true);
});

const RESET = 'git reset --hard';

/** Each with whether bash runs the reset. */
const PLACES_OF_A_COMMAND = [
  [`bash -c $'${RESET}'`, true],
  [`bash -c $'ls\\n${RESET}'`, true],
  [`$'git' reset --hard`, true],
  [`$'\\x67it' $'re\\163et' $"--hard"`, true],
  [`echo $'it\\'s'; ${RESET}`, true],
  [`echo $(( $(${RESET}) + 1 ))`, true],
  [`echo $(( '$(${RESET})' ))`, true],
  [`echo $[ \`${RESET}\` ]`, true],
  [`echo $((ls); ${RESET})`, true],
  [`for ((i = $(${RESET}); i < 1; i++)); do :; done`, true],
  [`echo \${x:-$(${RESET})}`, true],
  [`echo "\${x:-'$(${RESET})'}"`, true],
  [`x=a; echo \${x/a/$(${RESET})}`, true],
  [`x=(a); echo \${x[$(${RESET})]}`, true],
  [`[[ -n $(${RESET}) ]]`, true],
  [`[[ a =~ $(${RESET}) ]]`, true],
  [`cat <<END\n\${x:-$(${RESET})}\nEND`, true],
  [`cat <<-END\n\ttext\n\tEND\n${RESET}`, true],
  [`bash <<END\necho \\$(${RESET})\nEND`, true],
  [`cat <<< $(${RESET})`, true],
  [`cat <(${RESET})`, true],
  [`{ :; } < <(${RESET})`, true],
  [`x=(a $(${RESET}))`, true],
  [`declare x=([1]=$(${RESET}))`, true],
  [`x[$(${RESET})0]=a`, true],
  [`x=(${RESET}); "\${x[@]}"`, true],
  [`x+=a ${RESET}`, true],
  [`case $(${RESET}) in *) ;; esac`, true],
  [`case a in $(${RESET})) ;; esac`, true],
  [`echo "$(case a in a) ${RESET} ;; esac)"`, true],
  [`f() { ${RESET}; }; f`, true],
  [`function f() ( ${RESET} ); f`, true],
  [`for x in $(${RESET}); do :; done`, true],
  [`echo {a,$(${RESET})}`, true],
  [`echo \`echo \\\`${RESET}\\\`\``, true],
  [`time { ${RESET}; }`, true],
  [`coproc ${RESET}; wait`, true],
  [`echo '${RESET}' | { bash; }`, true],
  [`echo $'${RESET}'`, false],
  [`echo $'it\\'s; ${RESET}'`, false],
  [`echo $'$(${RESET})'`, false],
  [`echo \${x:-'$(${RESET})'}`, false],
  [`echo \${x:-a; ${RESET} }`, false],
  [`[[ a == '$(${RESET})' ]]`, false],
  [`cat <<END\n\\$(${RESET})\nEND`, false],
  [`cat <<END\n  END\n${RESET}\nEND`, false],
];

test.each(PLACES_OF_A_COMMAND)('%j is denied if and only if bash would run git', (script, runsGit) => {
  // This `git` is a function that only reports its arguments. The real one would find no repository.
  const standIn = 'git() { echo "$*" >&3; }; export -f git';
  const { output } = spawnSync('bash', ['-c', `${standIn}\n${script}`], {
    cwd: scratch(),
    env: { PATH: process.env.PATH, GIT_DIR: '/nowhere' },
    stdio: ['ignore', 'ignore', 'ignore', 'pipe'],
  });

  expect(String(output[3]).includes('reset --hard')).toBe(runsGit);
  expect(isDenied(script)).toBe(runsGit);
});

test.each([
  `ls *(.); ${RESET}`,
  `echo \${(f)"$(${RESET})"}`,
  `foreach ($a in $b) {\r\n  ${RESET}\r\n}`,
  `if ($a) { ${RESET} }`,
  `Write-Host (${RESET})`,
  `$lines = @(${RESET})`,
  `& ${RESET}`,
  `for a in b; ${RESET}`,
  `echo "a b">; ${RESET}`,
  `echo $(ls; ) ls; ${RESET})`,
  `echo $(ls; fi ls; ${RESET}`,
  `${RESET}; echo "never closed`,
])('%j, which is not valid bash, is still denied', (script) => expect(isDenied(script)).toBe(true));

test.each([') ls;', 'fi;', '$(', '${', '{ ', 'if ls; then ', 'f()', 'coproc ', '<<a ', '$((1))', '[[ '])(
  'a command is seen before and after very many of %j',
  (unit) => {
    expect(isDenied(`${RESET}\n${unit.repeat(8000)}`)).toBe(true);
    expect(isDenied(`${unit.repeat(8000)}\n${RESET}`)).toBe(true);
  },
);

test('a command is seen at the start of a very long sum', () => {
  expect(isDenied(`echo $(( $(${RESET})${'+1'.repeat(50_000)} ))`)).toBe(true);
});

const quoted = (script) => `'${script.replaceAll("'", "'\\''")}'`;
const WRAPPINGS = [
  (script) => `ls && ${script}`,
  (script) => `false || ${script}\nls`,
  (script) => `ls\n${script}`,
  (script) => `( ${script}\n)`,
  (script) => `{ ${script}\n}`,
  (script) => `if true; then ${script}\nfi`,
  (script) => `echo "$( ${script}\n)"`,
  (script) => (/[`\\]/.test(script) ? script : `echo \`${script}\``),
  (script) => `bash -lc ${quoted(script)}`,
  (script) => `time -f %e sh -c ${quoted(script)}`,
  (script) => `sudo -u root env A=1 timeout 5 sh -c ${quoted(script)}`,
  (script) => `eval ${quoted(script)}`,
  (script) => `bash -c $'${script.replace(/['\\]/g, '\\$&').replaceAll('\n', '\\n')}'`,
  (script) => `echo $(( $( ${script}\n) + 1 ))`,
  (script) => `echo \${x:-$( ${script}\n)}`,
];

test('chaining and wrapping never change the verdict, and a mention of any of it passes', () => {
  const wrappings = fc.array(fc.constantFrom(...WRAPPINGS), { maxLength: 4 });

  fc.assert(
    fc.property(fc.constantFrom(...DESTRUCTIVE, ...HARMLESS), wrappings, (command, wraps) => {
      const script = wraps.reduce((inner, wrap) => wrap(inner), command);
      expect(isDenied(script), script).toBe(DESTRUCTIVE.includes(command));
      expect(isDenied(`grep -F ${quoted(script)} notes.md`)).toBe(false);
    }),
    SEEDED,
  );
});

const FRAGMENTS = [
  ...'\'"`$(){}<>|&;\\#\n\0 *~=',
  '$(',
  '${',
  '<<',
  'a=$a$a;',
  '$a',
  'cd a;',
  'rm -rf ',
  'eval ',
  'sudo ',
  'xargs ',
  'echo ',
  'find ',
  '-exec ',
  'cat|',
  'git ',
  'psql ',
];
const fragments = (maxLength) => fc.array(fc.constantFrom(...FRAGMENTS), { maxLength }).map((parts) => parts.join(''));

/** Null when the reader gives up, which it may do only at its own limits. */
function tryToRead(script) {
  try {
    return commandsIn(script, ROOT, {});
  } catch (error) {
    expect(error.message).toMatch(/to be read$/);
    return null;
  }
}

test('any text is read and judged without a crash', () => {
  fc.assert(
    fc.property(fc.oneof(fragments(60), fc.string({ unit: 'binary' })), (script) => {
      for (const command of tryToRead(script) ?? []) expect(dangerOf(command, PLACES) ?? '').toBeTypeOf('string');
    }),
    SEEDED,
  );
});

test('what a repeated pattern is read as grows no faster than the pattern', () => {
  fc.assert(
    fc.property(fragments(5), (pattern) => {
      const script = `a=x;${pattern.repeat(3000)}`;
      const texts = (tryToRead(script) ?? []).flatMap(({ args, input }) => [...args, input ?? '']);
      expect(texts.join('').length).toBeLessThanOrEqual(16 * script.length + 100_000);
    }),
    { ...SEEDED, numRuns: 60 },
  );
  expect(tryToRead(`a=x;${'a=$a$a;'.repeat(100)}`)).toBeNull();
  expect(tryToRead(`${'sudo '.repeat(50_000)}ls`)).toBeNull();
  expect(tryToRead(`${'( '.repeat(200)}ls${' )'.repeat(200)}`)).toBeNull();
});

test("a worker's command that is too deep to read does not hide what its other commands wrote", () => {
  const written = new WrittenFiles();
  written.add({ command: `${'sudo '.repeat(200)}ls` });
  written.add({ command: 'echo a > notes.txt' });
  expect(written.list(ROOT)).toEqual(['notes.txt']);
});
