import { codeLines, visibleBlocks } from '../../contract/markdown.ts';
import { unique } from '../../system/collections.ts';
import { type Warning, warningsFrom } from '../../system/errors.ts';
import { listSome } from '../../system/text.ts';
import type { StepFile } from './step-file.ts';

/** What headings and labels call the parts of a step, in English, Korean, Chinese and Japanese. */
const PARTS = {
  reading: /\bread(ing)?\b|\bcontext\b|\breferences?\b|읽|참고|참조|阅读|必读|読/i,
  red: /\bred\b|\btdd\b|\btests?\b|테스트|测试|テスト/i,
  green: /\bgreen\b|\b(tasks?|work|implement\w*|changes?|instructions?|to ?do)\b|작업|구현|任务|实现|作業|実装/i,
  report: /\breport(ing)?\b|\bstatus\b|\bwhen (done|finished)\b|보고|상태|汇报|报告|報告/i,
  forbidden:
    /\b(forbidden|prohibit\w*|do not|don['’]ts?|must not|never|constraints?|out of scope)\b|금지|하지 ?[마말]|주의|禁止|不要/i,
};

const REFERS_TO_OTHER_TEXT =
  /\bas (we )?(discussed|agreed)\b|\b(see|in|from) the (overall|broad|main) plan\b|\b(previous|earlier) conversation\b|이전 대화|앞서 논의/i;

const NOT_BEHAVIOUR = /(^|\/)(docs?|tests?|specs?|__tests__)(\/|$)|\.(md|txt|rst)$|[._-](test|spec)\.|(^|\/)test_/i;
const HOLDS_MODULES = /^(src|lib|app|apps|packages|crates|internal|pkg|cmd|include)$/;

/** Warnings about a valid step that leaves its worker to guess something. */
export function adviceOnStep({ body, scope, expectRed, declinesRed }: StepFile): Warning[] {
  const labels = labelsOf(body);
  const lacks = (part: keyof typeof PARTS) => !labels.some((label) => PARTS[part].test(label));

  const source = scope.filter((pattern) => !NOT_BEHAVIOUR.test(pattern));
  const changesBehaviour = expectRed || (!declinesRed && (scope.length === 0 || source.length > 0));
  const modules = unique(source.flatMap(moduleOf));

  const code = codeLines(body);
  const lines = body.split('\n');
  const prose = lines.filter((_, index) => !code.has(index)).join('\n');
  const strayKey = /^(expect_red|out_of_scope|scope|verify|timeout_seconds):/m.exec(prose)?.[1];
  const reference = REFERS_TO_OTHER_TEXT.exec(prose)?.[0];

  return warningsFrom({
    STRAY_KEY:
      strayKey && `"${strayKey}:" has no effect below the frontmatter. Start the file with ---, the keys and ---.`,
    NO_READING: lacks('reading') && 'It does not say what to read. List the files under "## Read".',
    NO_SCOPE: scope.length === 0 && 'Nothing limits what may change. Add "scope: [<path>]" to the frontmatter.',
    SEVERAL_MODULES: modules.length > 1 && `Its scope spans ${listSome(modules)}. Give each module a step of its own.`,
    NO_RED: changesBehaviour && lacks('red') && 'It does not say which test fails first. Name it under "## RED".',
    NO_EXPECT_RED:
      changesBehaviour &&
      !expectRed &&
      'RED is not proved. Add "expect_red: true" to the frontmatter, or "expect_red: false" if no behaviour changes.',
    NO_GREEN: lacks('green') && 'It does not say what to build. Describe the least that passes under "## GREEN".',
    // Older steps have the worker write its status into the index, under whatever heading.
    NO_REPORT: lacks('report') && !body.includes('index.json') && 'It does not say how to report. Add "## Report".',
    NO_FORBIDDEN: lacks('forbidden') && 'It does not say what is forbidden. Add "## Forbidden".',
    NOT_STANDALONE: reference && `"${reference}" points to something that the worker never sees. Say it in the step.`,
  });
}

/** The headings below the title, and lead-ins such as `**RED**` or `Read:`. */
function labelsOf(body: string): string[] {
  return [...visibleBlocks(body)].flatMap((block, index) => {
    if (block.kind === 'heading') return index === 0 && block.depth === 1 ? [] : block.text;
    return block.kind === 'code' ? [] : (/^\*\*[^*\n]{1,40}\*\*|^[^:：`\n]{1,30}[:：]/.exec(block.text)?.[0] ?? []);
  });
}

/** None for a file that lies beside the modules, such as `package.json` or `src/index.ts`. */
function moduleOf(pattern: string): string[] {
  const names = pattern.split('/');
  const name = names[HOLDS_MODULES.test(names[0] ?? '') ? 1 : 0] ?? '';
  return /^[^.*{]+$/.test(name) && !/file$/i.test(name) ? [name] : [];
}
