/** A changed file as text. Null is a file that is not there, and a binary or very large file has empty text. */
export interface TextChange {
  /** From the workspace root, with forward slashes. */
  path: string;
  before: string | null;
  after: string | null;
}
