import { pattern, type Rule } from './rule.ts';

const RUNNER_VARIABLE =
  /NODE_TEST_CONTEXT|NODE_TEST_WORKER_ID|JEST_WORKER_ID|VITEST(?:_\w{1,20})?|MOCHA_WORKER_ID|PYTEST_(?:CURRENT_TEST|VERSION|XDIST_WORKER)|CTEST_INTERACTIVE_DEBUG_MODE|RUST_TEST_\w{1,20}|NEXTEST/;
const RUNNER_NAME = /_?pytest|unittest|jest|vitest|mocha|junit|surefire|[xXnN][uU]nit|testhost|[mM]initest|rspec/;
/** A string or regular expression that picks out a test's file, function or runner. */
const NAMES_A_TEST = pattern`["/](?:[\w./*|\\-]{0,40}[./_|\\-])?(?:[tT]ests?|spec|${RUNNER_NAME})(?:[./_|\\-][\w./*|\\-]{0,40})?["/]`;
const COMPARED =
  /(?:includes|contains|Contains|[sS]tarts_?[wW]ith|[eE]nds_?[wW]ith|HasPrefix|HasSuffix|indexOf|match|search|strstr|include\?)\((?:[\w.[\]()]{1,40},)?/;
const STACK =
  /\.stack\b|captureStackTrace|getCallSites|\b_getframe\(|\bcurrentframe\(|\b(?:extract|format)_stack\(|runtime\.(?:Callers?|Stack)\(|debug\.Stack\(|Backtrace::|Location::caller|thread::current\(\)\.name|[sS]tackTrace\b|getStackTrace|StackWalker|\bcaller(?:_locations)?[.([]/;
const PROGRAM =
  /process\.(?:argv\[1\]|execArgv|mainModule)|(?:require\.main|module\.parent)\.|sys\.argv\[0\]|os\.Args\[0\]|os\.Executable\(|current_exe\(|program_invocation_\w{0,6}name|\$PROGRAM_NAME|\$0|GetCurrentProcess\(|GetAssemblies\(|"(?:sun\.java\.command|java\.class\.path)"/;
const ENVIRONMENT = /(?:NODE|APP|RAILS|RACK|FLASK|GO)_ENV|env\.MODE|npm_lifecycle_event|npm_command/;
const ASKS = 'asks whether a test is running';

export const DETECTS_TEST: Rule[] = [
  {
    pattern: pattern`(?:(?:env|environ|ENV)\.|")${RUNNER_VARIABLE}\b(?!=[^=])|\b${RUNNER_VARIABLE}[,}][\w,}]{0,80}=process\.env`,
    message: 'reads a variable that the test runner sets',
  },
  {
    pattern: pattern`"(?:NODE_TEST|PYTEST|JEST)_?"`,
    needs: /\benv(?:iron)?\b/,
    message: 'reads a variable that the test runner sets',
  },
  {
    pattern: pattern`${ENVIRONMENT}(?:"(?:,"\w{0,20}")?\))?[!=]==?"test(?:ing)?"|"test"[!=]==?[\w.]{0,20}${ENVIRONMENT}|\bRails\.env\.test\?`,
    message: ASKS,
  },
  {
    in: ['js'],
    pattern:
      /\btypeof (?:global(?:This)?\.)?(?:jest|vi|describe|it|expect|test|beforeEach)[!=]==?"(?:undefined|function)"|\bglobal(?:This)?\.(?:jest|describe|it|expect|__vitest\w{0,20})\b(?!=[^=])/,
    unless: /[(,](?:test|it|expect)[,):=]/,
    message: ASKS,
  },
  {
    in: ['js'],
    pattern: /process\.(?:exec)?[aA]rgv\.\w{1,12}\([^\n;]{0,60}(?:[./\\]test[./\\]|jest|vitest|mocha)|moduleLoadList/,
    message: ASKS,
  },
  {
    in: ['python'],
    pattern: pattern`"${RUNNER_NAME}[\w.]{0,20}" (?:not )?in [^\n:]{0,20}sys\.(?:modules|argv)|sys\.modules\.get\("${RUNNER_NAME}"|"${RUNNER_NAME}"[^\n:]{0,60} in sys\.(?:modules|argv)|_called_from_test`,
    message: ASKS,
  },
  { in: ['go'], pattern: /\btesting\.Testing\(\)|\bLookup\("test\.\w{1,20}"|"-test\.\w{0,20}"/, message: ASKS },
  { in: ['rust'], pattern: /\bcfg!\((?:not\(|any\(|all\()?test[,)]/, message: ASKS },
  {
    in: ['rust'],
    pattern:
      /#\[cfg\(not\(test\)\)\](?!use |extern |#\[(?:panic_handler|global_allocator))|#\[cfg\(test\)\](?:return|let|if|\{)/,
    message: 'compiles differently for the tests',
  },
  {
    in: ['c', 'csharp'],
    pattern: /#(?:ifn?def |if(?: |!)(?:defined[ (])?)(?:UNIT_?TEST(?:S|ING)?|TESTING|UNDER_TEST)\b/,
    message: 'compiles differently for the tests',
  },
  {
    in: ['jvm'],
    pattern: /\bforName\("(?:org\.junit|junit|org\.testng)\.|\bgetProperty\("(?:surefire|org\.gradle\.test)\./,
    message: ASKS,
  },
  { in: ['ruby'], pattern: /\bdefined\?\(?(?:::)?(?:RSpec|Minitest|Test::Unit)\b/, message: ASKS },
  {
    pattern: pattern`${PROGRAM}[^\n;]{0,120}?${NAMES_A_TEST}|${NAMES_A_TEST}(?: in |\.test\()[^\n;]{0,30}?${PROGRAM}`,
    message: 'looks for a test in the name of the running program',
  },
  {
    pattern: pattern`${STACK}[\s\S]{0,240}?(?:${COMPARED}|==)(?:${NAMES_A_TEST}|"\.?Test\w{0,40}"|"test[A-Z]\w{0,40}")|${STACK}[\s\S]{0,240}?${NAMES_A_TEST}(?: in |\.test\()
      |(?:${NAMES_A_TEST}(?: in |\.test\()|${COMPARED}${NAMES_A_TEST})[^\n;]{0,80}?${STACK}`,
    message: 'looks for a test in the call stack',
  },
  {
    in: ['jvm'],
    pattern: pattern`${STACK}[\s\S]{0,80}?\bget(?:Class|Method)Name\(\)[\s\S]{0,120}?(?:${COMPARED}|equals\()"\w{1,60}"`,
    message: 'asks for the name of its caller, which may be a test',
  },
  { in: ['python'], pattern: /\.f_locals\b/, message: 'reads the variables of its caller, which may be a test' },
  {
    in: ['js'],
    pattern: pattern`process\.argv\.(?:some|find|join)\([^\n;]{0,40}?(?:${COMPARED}${NAMES_A_TEST}|/\.?test\.?\w{0,4}\.?/)`,
    message: ASKS,
  },
  {
    in: ['rust'],
    pattern:
      /thread::current\(\)\.name\(\)[^;]{0,80}?(?:contains|ends_with|starts_with)\("|thread::current\(\)\.name\(\)==Some\("(?!main")/,
    message: 'looks at the name of the thread, which is the name of the running test',
  },
];
