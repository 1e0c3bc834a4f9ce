/** The languages that `guards.relatedTests` knows. */
export const LANGUAGES = ['cpp', 'csharp', 'go', 'java', 'javascript', 'python', 'ruby', 'rust'] as const;
type Language = (typeof LANGUAGES)[number];

const EXTENSIONS: Record<Language, string[]> = {
  cpp: ['c', 'cc', 'cpp', 'cxx', 'h', 'hh', 'hpp', 'hxx', 'ipp', 'inl', 'ixx', 'cppm'],
  csharp: ['cs'],
  go: ['go'],
  java: ['java', 'kt', 'scala', 'groovy'],
  javascript: ['js', 'jsx', 'mjs', 'cjs', 'ts', 'tsx', 'mts', 'cts', 'vue', 'svelte'],
  python: ['py'],
  ruby: ['rb'],
  rust: ['rs'],
};

const OTHER_NAMES = new Map(
  Object.entries({ c: 'cpp', 'c++': 'cpp', 'c#': 'csharp', kotlin: 'java', typescript: 'javascript' }),
);

export function languageOf(file: string): Language | undefined {
  const extension = /\.(\w+)$/.exec(file)?.[1]?.toLowerCase() ?? '';
  return LANGUAGES.find((language) => EXTENSIONS[language].includes(extension));
}

/** `C++` is `cpp`. Anything else is left as it is. */
export function usualLanguageName(value: unknown): unknown {
  return typeof value === 'string' ? (OTHER_NAMES.get(value.toLowerCase()) ?? value) : value;
}
