/** The help does not list these flags' choices in a fixed form, but the refusal of another word does. */
const FLAGS_WITH_CHOICES = [
  'init --lead',
  'longrun run --sandbox',
  'new --type',
  'notify --status',
  'pipeline events --type',
];

/** Every command, flag, argument and choice that the help shows. */
export async function commandFacts(box) {
  await box.cli(['pipeline', 'register']);
  const choices = await Promise.all(FLAGS_WITH_CHOICES.map((line) => choicesOf(box, line)));
  return [...(await factsBelow(box, [])), ...choices.flat()];
}

async function factsBelow(box, words) {
  const { stdout: help } = await box.cli([...words, '--help']);
  const command = ['agentctl', ...words].join(' ');
  const [, usage] = /^Usage: (.*)/.exec(help);
  const isGroup = usage.endsWith('[command]');
  const terms = termsIn(help);

  const facts = [
    command,
    ...(isGroup ? [] : argumentFacts(command, usage, help)),
    ...terms.filter((term) => term.startsWith('-')).flatMap((term) => flagFacts(command, term)),
  ];
  const names = isGroup ? terms.flatMap((term) => /^[a-z][\w|-]*/.exec(term)?.[0].split('|') ?? []) : [];
  for (const name of names) if (name !== 'help') facts.push(...(await factsBelow(box, [...words, name])));
  return facts;
}

/** The left column of a command's own lists. */
function termsIn(help) {
  return help
    .split('\n\n')
    .filter((section) => !/^(Global Options|Examples?):/.test(section))
    .flatMap((section) => section.match(/(?<=^ {2})\S+( \S+)*/gm) ?? []);
}

/** A term is like `-V, --version`, `--worker <name>` or `--open [items...]`. */
function flagFacts(command, term) {
  const [value = ''] = /[<[].*/.exec(term) ?? [];
  const details = [
    value.startsWith('<') ? [] : 'stands alone',
    value === '' ? [] : 'takes a value',
    value.includes('...') ? 'takes many values' : [],
  ].flat();

  return term.match(/(?<=^|, )-[\w-]+/g).flatMap((flag) => details.map((detail) => `${command} ${flag}: ${detail}`));
}

/** An argument is known by its place, since a program never types its name. */
function argumentFacts(command, usage, help) {
  const typed = usage.replace('[options]', '').match(/[<[]\S+/g) ?? [];

  return typed.flatMap((argument, index) => {
    const place = `argument ${index + 1}`;
    const name = argument.replaceAll(/[<>[\].]/g, '');
    const [, choices = ''] = new RegExp(`^ {2}${name} .*(?:\\n {3}.*)*?\\(choices:([^)]*)`, 'm').exec(help) ?? [];

    return [
      `${command} ${place}${argument.includes('...') ? ': takes many values' : ''}`,
      ...(argument.startsWith('<') ? [`${command}: requires ${place}`] : []),
      ...(choices.match(/"[^"]+"/g) ?? []).map((choice) => `${command} ${place}: may be ${choice}`),
    ];
  });
}

async function choicesOf(box, line) {
  const { stderr } = await box.cli([...line.split(' '), 'no-such-choice']);
  const [, choices] = /(?:one of|types are): (.*)\./.exec(stderr) ?? [];
  return choices?.split(', ').map((choice) => `agentctl ${line}: may be "${choice}"`) ?? [];
}
