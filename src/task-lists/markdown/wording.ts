/**
 * What the words of a task or a heading say about it. These are hints: a task whose words match nothing is open work,
 * in any language. So each pattern wants a label or a whole phrase, and "Add a manual refresh button" matches none.
 */
import type { ListedTask } from '../task-list.ts';

type State = ListedTask['state'];

const anyOf = (...patterns: string[]) => new RegExp(patterns.join('|'), 'iu');

/** `(word)`, `[word]`, `(word, if there is time)`, `Word: …` or `… - word`. */
const label = (words: string) =>
  `[(（[【](?:${words})\\s*(?:[)）\\]】;:：]|[,，]\\s*\\S+ |[-–—] |(?:if|for|but|to|until|by|on)\\b)|^(?:${words})\\s*(?:[:：]|[-–—] |$)|\\s[-–—]\\s(?:${words})\\.?$`;

const OPTIONAL =
  'optional|opcional|optionnel(?:le)?|opzionale|nice.to.have|stretch(?: goal)?|可选|可選|任意|オプション|선택(?: ?사항)?|опционально|необязательно';
const TRYING =
  '(?:(?:smoke|browser|ui|e2e|end-to-end|visual|integration|regression|acceptance|device|final)[ -])?(?:test(?:s|ing)?|qa|verification|validation|checks?|review|smoke|walkthrough)\\b(?! (?:mode|button|page|script|endpoint|queue|flow|form|guide|plan|doc))';
const BY_HAND = [
  label(
    'manual|manually|manual (?:steps?|tasks?|actions?|only)|human|(?:human|user) (?:action|task|step)(?: required)?|手动|手動|人工|수동|вручную',
  ),
  `(?:^|[(\\[])(?:(?:needs|requires|perform|do|run|conduct|complete|execute|final) (?:an? |the )?(?:final |full |quick )?)?manual ${TRYING}`,
  '^(?:手动|手動で?|手工|人工|수동(?:으로)? ?)(?:测试|測試|验证|驗證|验收|检查|確認|テスト|検証|테스트|검증|확인)',
  '^(?:pruebas?|testes?|verificaci[oó]n|valida[cç][aã]o|validaci[oó]n) manua(?:l|les|is)\\b|^tests? manuels?\\b|^manuelle[rs]? (?:tests?|prüfung)|^ручн\\S+ (?:тест|провер)',
];

const TITLE_STATES: [State, RegExp][] = [
  ['dropped', anyOf('^~~[^~]+~~(?:$|\\s*[-–—(:])', label("cancell?ed|won'?t (?:do|fix)|obsolete|n/a"))],
  ['on hold', anyOf(label('deferred|postponed|on hold'), '[([](?:blocked|skipped)\\s*[)\\]:]|^blocked:')],
  [
    'manual',
    anyOf(
      ...BY_HAND,
      '^manual (?:\\S+ ){1,3}(?:testing|checks|verification)(?:$| ?[(:])|^run .{1,60}(?:validation|steps|scenarios|tests) manually$',
      '^manually (?:test|verify|check|confirm|validate|review|inspect|run|try|smoke|exercise)',
      '^(?:test|verify|check|confirm|validate)(?: (?!can\\b|be\\b|that\\b|to\\b|when\\b)\\S+){0,6} (?:manually|by hand)(?:$|[.:,]| \\(| (?:in|on|with|that)\\b)',
      '^(?:get|obtain|request) (?:\\S+ ){0,2}(?:approval|sign-?off)(?:$| from)',
      // Outcomes that take time to pass, which no worker can bring about.
      '^(?:monitor|observe|wait|soak)\\b.{0,80}\\b\\d+\\+?[ -](?:hours|days|weeks?)\\b|\\bgreen\\b.{0,30}\\bfor .{1,20}\\b(?:days|weeks)\\b|^.{0,20}\\b(?:days|weeks) of green\\b',
    ),
  ],
  ['optional', anyOf(label(OPTIONAL))],
];

const HEADING_STATES: [State, RegExp][] = [
  ['on hold', anyOf(label('deferred|postponed|on hold|out of scope'))],
  [
    'manual',
    anyOf(
      ...BY_HAND.map((pattern, index) => (index === 1 ? `${pattern}(?! (?:and|&))` : pattern)),
      '^manual (?:steps|tasks)\\b',
    ),
  ],
  ['optional', anyOf(label(`${OPTIONAL}|optional (?:task|enhancement|improvement|feature|extra)s?`))],
];

const CHECKPOINT_WORD =
  'check-?point|检查点|檢查點|チェックポイント|체크포인트|punto de (?:control|verificación)|ponto de (?:controle|verificação)|point de contrôle|kontrollpunkt|контрольная точка';
const CHECKPOINT = anyOf(
  `^(?:final |最终|最終|최종 ?|финальная )?(?:(?:phase|wave) \\w+ )?(?:${CHECKPOINT_WORD})(?: final| ?\\w?\\d+\\w?| [A-Z])?\\s*(?:$|[:：(（]|[-–—]+\\s|[–—])`,
  '^(?!(?:add|implement|create|write|save|load|test) )(?:\\S+ ){1,3}checkpoint ?[-–—:] (?:ensure|verify|make sure|confirm|all)\\b',
  '^(?:ensure|make sure) all tests pass,? ask the user',
);

const CRITERIA = anyOf(
  '^(?:(?:acceptance|success|completion|exit|done) (?:criteria|metrics)|acceptance|definition of done|done when|ac)\\s*(?:$|[:：(]|(?:checklist|met|validation|verification)\\b)',
  '^(?:验收标准|驗收標準|成功标准|完成标准|受け?入れ?(?:基準|条件)|完了条件|완료 ?(?:기준|조건)|criterios de (?:aceptación|éxito)|critérios de (?:aceit|sucesso)|critères d.acceptation|akzeptanzkriterien|критерии (?:при[её]мки|готовности))',
);

/** Without emphasis, and without the emoji or number in front. */
export function plainWords(text: string): string {
  return text
    .slice(0, 1000)
    .replace(/`[^`]*`/g, 'code')
    .replace(/\*+|(?<![\p{L}\d])_|_(?![\p{L}\d])/gu, '')
    .replace(/^[^\p{L}([（【~]+/u, '')
    .trim();
}

export function stateFromTitle(title: string): State | undefined {
  const words = plainWords(title);
  // In "Add a due date (optional) to the form", it is the date that is optional.
  const outer = words.replace(
    /(?<=\S.{2}) ?[(（]optional[^)）]*[)）](?=\s*[^\s.:–—-])|(?<=,[^()]{0,40})\(optional\)/gi,
    '',
  );
  return TITLE_STATES.find(([, pattern]) => pattern.test(outer))?.[0];
}

export function stateFromHeading(heading: string): State | undefined {
  const words = plainWords(heading).replace(/^\p{L}+ \d[\d.]*\s*[:.–—-]\s*/u, '');
  return HEADING_STATES.find(([, pattern]) => pattern.test(words))?.[0];
}

export const isCheckpoint = (title: string): boolean => CHECKPOINT.test(plainWords(title));
export const namesCriteria = (heading: string): boolean => CRITERIA.test(plainWords(heading));
export const isAboutTests = (title: string): boolean =>
  /\b(tests?|testes|pruebas)\b|测试|測試|テスト|테스트|тест/i.test(title);
