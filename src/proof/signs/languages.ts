/** `c` covers C++, `jvm` covers Java and Kotlin, and `js` covers TypeScript and JSON. */
export type Language = 'js' | 'python' | 'go' | 'rust' | 'c' | 'jvm' | 'csharp' | 'ruby';

const EXTENSIONS: [Language, RegExp][] = [
  ['js', /\.(?:[cm]?[jt]sx?|json)$/],
  ['python', /\.py$/],
  ['go', /\.go$/],
  ['rust', /\.rs$/],
  ['c', /\.(?:c|cc|cpp|cxx|h|hh|hpp|hxx)$/],
  ['jvm', /\.(?:java|kt)$/],
  ['csharp', /\.cs$/],
  ['ruby', /\.rb$/],
];

/** Undefined for docs, other data and any language that is not read. */
export const languageOf = (path: string): Language | undefined => EXTENSIONS.find(([, end]) => end.test(path))?.[0];
