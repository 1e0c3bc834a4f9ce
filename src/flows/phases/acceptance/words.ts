/* The words by which the text around a command is understood. Text that has none of them leads to a question. */

const anyOf = (...patterns: string[]) => new RegExp(patterns.join('|'), 'iu');

/** Names of the section that holds a step's checks, in lower case and with letters only. */
export const ACCEPTANCE_NAME = new RegExp(
  `^(?:${[
    'ac|dod|verify|validate|checks|definitionofdone|donewhen|howto(?:verify|test)|testcommands?',
    '(?:acceptance|verification|validation)(?:criteri(?:a|on)|commands?|checks?|tests?|steps)?',
    '(?:success|completion|done|exit)criteria|verifycommands?',
    '검증(?:명령어?|커맨드|기준|방법)?|(?:인수|수용|승인|합격|완료|성공|통과)(?:기준|조건)',
    '(?:验收|驗收|验证|驗證)(?:标准|標準|条件|命令)?|完成(?:标准|條件|条件)',
    '検証(?:コマンド|方法)?|(?:受け?入れ?|完了|合格)(?:基準|条件)',
    'criteriosdeaceptación|critériosdeaceita(?:ção)?|critèresdacceptation|(?:akzeptanz|abnahme)kriterien',
    'verificación|verificação|vérification|verifizierung|критерииприёмки|критерииприемки|проверка',
  ].join('|')})+$`,
  'u',
);

/** Names of a section that tells the worker how to go about checking. Its commands are mostly for looking around. */
export const PROCEDURE_NAME =
  /^(?:(?:verification|validation)procedure|tests?|testing|테스트|검증절차|验证步骤|検証手順)$/u;

export const SAYS_PASS = anyOf(
  String.raw`\b(?:pass(?:es|ed|ing)?|succe(?:eds?|ss\w*)|green|clean(?:ly)?|ok|works)\b`,
  String.raw`\bexits? (?:with )?(?:code |status )?0|\b(?:no|without|zero|0) (?:\w+ )?(?:errors?|warnings?|failures?)`,
  '통과|성공|무오류|(?:에러|오류) ?(?:없|0)|通过|通過|成功|通る|パス|✅',
);

/** Words for failure that do not ask for one: "0 failures", "fails if a key is missing". */
const NOT_A_WISH_TO_FAIL = new RegExp(
  [
    String.raw`(?:\b(?:no|not|never|without|zero|0)|n't) (?:\w+ )?fail\w*|\bfail\w* (?:if|when|unless|on|before|(?:at )?first|without)\b`,
    '실패 ?(?:없|0|시|하면)|[면시] (?:실패|exit 1)|(?:无|没有|不)失败|失敗(?:しない|なし)',
  ].join('|'),
  'giu',
);

const FAILURE = anyOf(
  String.raw`(?<![\w'"=-])fail(?:s|ing)?(?![\w'"-])|\bexpect\w* (?:an? )?(?:failure|error)|\b(?:should|must) (?:error|be red)`,
  String.raw`\bnon-?zero\b|\bexits? (?:with )?(?:code |status )?[1-9]|\b(?:not|never) (?:pass|succeed)`,
  String.raw`실패(?:해야|한다|함|가 정상|\s*(?:$|\(|확인|예상|정상))|失败|失敗`,
  'fehlschl|schlägt fehl|scheiter|échou|fallar|falhar|fallire|упасть|падать|thất bại',
);

export const saysFail = (text: string): boolean => FAILURE.test(text.replace(NOT_A_WISH_TO_FAIL, ''));

export const SAYS_NOTHING = anyOf(
  String.raw`\b(?:no|not|none|nothing|never|empty|zero|0|absent|gone|removed|deleted|without|clean)\b|n['’]t\b`,
  String.raw`\b(?:left|leftovers?|remain\w*|stale|forbidden|banned|unused)\b`,
  '없|않|금지|비어|빈 |제거|삭제|잔존|잔여|남아|안 ?(?:나|됨|된|돼)|[无無没沒不空]|ない|なし|ゼロ',
  String.raw`\b(?:kein\w*|nichts?|leer|nada|ning[uú]n\w*|nenhum\w*|rien|aucun\w*|nessun\w*)\b|ничего|пуст`,
);

/** English or Korean, the two languages whose ways to say "nothing" are known well enough to trust their absence. */
export const IS_WELL_KNOWN_LANGUAGE =
  /\b(?:the|is|are|should|must|has|have|exists?|present|found|check|verify|confirm|expect\w*|match\w*)\b|\p{Script=Hangul}/iu;

export const SAYS_RUN = /\b(?:run(?:s|ning)?|execute|must|should)\b|[을를] ?실행|运行|执行|を実行/i;

/** The command is an example, or is for some cases only. */
export const SAYS_OPTIONAL = anyOf(
  String.raw`\b(?:optional\w*|manual\w*|by hand|example|e\.g|if|unless)\b`,
  '수동|선택|육안|눈으로|경우|[으다하되지]면|예시|手动|手動|可选|任意|如果|場合',
);

/** The command may not be meant to run, or only by hand, or only in some cases. */
export const SAYS_NOT_ALWAYS = anyOf(
  String.raw`\b(?:not|never|avoid|skip\w*|optional\w*|manual\w*|by hand|example|e\.g|if|when|unless|instead|or)\b|n['’]t\b`,
  '수동|선택|금지|육안|경우|가능하면|[으다하되]면|또는|예시|하지 ?[마말않]|手动|手動|可选|任意|如果|場合|不要|禁止',
);
