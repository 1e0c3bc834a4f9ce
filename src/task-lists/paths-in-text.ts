import { unique } from '../system/collections.ts';

const EXTENSIONS = new Set(
  `astro bash bat c cc cfg cjs clj cmake conf cpp cs csproj css csv cts dart env erb ex exs gd go gradle graphql h hcl hpp hs
  html ini ipynb java jl js json jsonc jsonl jsx kt kts less lock lua md mdx mjs mod mts nix php plist png prisma properties
  proto ps1 py razor rb rs rst sass scala scss sh sln sql svelte svg swift tf toml ts tsx txt vue xaml xml yaml yml zig`.split(
    /\s+/,
  ),
);
const WELL_KNOWN_FILE =
  /^(Dockerfile|Makefile|Gemfile|Justfile|\.env(\.\w+)*|\.\w+(ignore|rc)|\.editorconfig|\.gitattributes)$/;
const PRODUCT_NAME = /^(node|next|nuxt|vue|react|express|nest|three|chart|d3|alpine|ember|angular|solid|p5|pdf)\.js$/i;
/** Brackets and parentheses are in, for routes such as `app/(shop)/[id]/page.tsx`. */
const WORD = /[\w.@~$*+/\\()[\]{}:-]+/g;
/** Between backticks, a name may be in any script. Outside them, Chinese text runs on into a path without a space. */
const QUOTED_PATH = /^[\p{L}\p{N}_.@-]+(\/[\p{L}\p{N}_.@-]*)+$/u;

/** The files and folders that a text names, as written. URLs, routes such as `/api/loans` and `and/or` are none. */
export function pathsInText(text: string): string[] {
  const pieces = text.replace(/\b\w{1,20}:\/\/[^\s`)]+|\]\(/g, ' ').split(/`([^`\n]*)`/);

  return unique(
    pieces.flatMap((piece, index) => {
      const words = index % 2 === 1 && QUOTED_PATH.test(piece) ? [piece] : (piece.match(WORD) ?? []);
      return words
        .filter((word) => word.length < 300)
        .map(withoutPunctuation)
        .filter(isPath);
    }),
  );
}

function withoutPunctuation(word: string): string {
  return word
    .replace(/^(\*\*(?!\/)|\*(?![./*])|[([{:])+/, '')
    .replace(/(\.\w+)(:[\w:-]*)?[.:*_)\]}(]*$/, '$1')
    .replace(/[.:)\]}*]+$/, '')
    .replace(/^[^/]*[:(]/, '')
    .replaceAll('\\', '/')
    .replace(/^\.\//, '');
}

function isPath(word: string): boolean {
  const parts = word.split('/');
  const name = parts.at(-1) ?? '';
  if (WELL_KNOWN_FILE.test(name)) return true;
  if (name === '') return /^[\p{L}._]/u.test(word) && /\p{L}/u.test(word);

  const extension = /.\.([a-z][a-z\d]{0,9})$/.exec(name)?.[1];
  if (extension === undefined)
    return (
      parts.length > 1 && /^(src|lib|app|apps|tests?|docs|packages|internal|cmd|pkg|scripts)$/.test(parts[0] ?? '')
    );
  if (PRODUCT_NAME.test(name) && (parts.length === 1 || /^[A-Z]/.test(name))) return false;
  return name !== 'process.env' && (EXTENSIONS.has(extension) || (parts.length > 1 && !word.startsWith('/')));
}
