import os from 'node:os';
import { homePath } from '../system/home.ts';
import { realPath } from '../system/paths.ts';

/** The parts of a pull request's description, as Markdown. */
export interface Description {
  goal: string;
  proof: string;
  limitations: string;
  /** The last line, such as `Closes #12`. */
  closing?: string | undefined;
}

const PARTS = [
  { key: 'proof', heading: 'Proof', fits: /\b(test(s|ed|ing)?|verif\w+|validat\w+|proof|QA)\b/i },
  { key: 'limitations', heading: 'Limitations', fits: /\b(limitations?|caveats?|known issues|risks?|drawbacks?)\b/i },
  { key: 'goal', heading: 'Goal', fits: /\b(summary|descri\w+|what|why|goal|motivation|purpose|overview|changes)\b/i },
] as const;

/** Questions that only the person can answer, whatever other words they have. */
const FOR_THE_PERSON = /check ?list|\b(types?|kind) of\b|breaking|user.facing|screenshot/i;
/** Comments and code are matched too, so that nothing in them is taken for a heading. A heading includes the comments below it. */
const HEADING =
  /<!--[\s\S]*?(?:-->|$(?![\s\S]))|^```[\s\S]*?^```|^(#{1,6} (?:(?!<!--).)+|\*\*.+\*\*:?(?= *$)|\w.*\n(?:={3,}|-{3,})$)(?:\s*<!--[\s\S]*?-->)*/gm;
/** GitHub refuses a description of more than 65,536 characters. */
const LONGEST_PART = 18_000;

/** Puts each part below the template's heading for it, or else under its own. The template's text and boxes stay as they are. */
export function pullRequestBody(description: Description, template = ''): string {
  const textOf = (key: (typeof PARTS)[number]['key']) => shortened(description[key]);
  const unplaced = new Set(PARTS);

  const filled = template.replace(HEADING, (match, heading?: string) => {
    const part = heading && !FOR_THE_PERSON.test(heading) && PARTS.find(({ fits }) => fits.test(heading));
    return part && unplaced.delete(part) ? `${match}\n\n${textOf(part.key)}\n` : match;
  });
  const own = (isGoal: boolean) =>
    [...unplaced]
      .filter(({ key }) => (key === 'goal') === isGoal)
      .map(({ key, heading }) => `## ${heading}\n\n${textOf(key)}`);

  const blocks = [...own(true), filled.trim().replace(/\n{3,}/g, '\n\n'), ...own(false), description.closing];
  return `${blocks.filter(Boolean).join('\n\n')}\n`;
}

/** A code block that is left open would swallow all that follows it. */
function shortened(markdown: string): string {
  const kept = markdown.length > LONGEST_PART ? `${markdown.slice(0, LONGEST_PART).toWellFormed()}…` : markdown;
  let open: string | undefined;
  for (const [fence] of kept.matchAll(/^(?:`{3,}|~{3,})/gm))
    open = open && fence.startsWith(open) ? undefined : (open ?? fence);
  return open === undefined ? kept : `${kept}\n${open}`;
}

/** Makes paths in these copies of the project relative, and takes this machine's own folders out of any others. */
export function withoutLocalPaths(text: string, roots: string[]): string {
  const folders = [
    ...roots.map((root) => [root, '.']),
    [homePath(), '$AGENTCTL_HOME'],
    [os.homedir(), '~'],
    [os.tmpdir(), '$TMPDIR'],
  ].flatMap(([folder = '', name = '']) => [folder, realPath(folder)].map((spelling) => ({ spelling, name })));

  return folders
    .filter(({ spelling }) => spelling.length > 1)
    .sort((one, other) => other.spelling.length - one.spelling.length)
    .reduce((result, { spelling, name }) => {
      const pattern = new RegExp(`(?<![\\w.~-])${spelling.replace(/\W/g, '\\$&')}(?:(/)|(?![\\w-]))`, 'g');
      return result.replace(pattern, (_, slash = '') => (name === '.' && slash ? '' : name + slash));
    }, text);
}
