/** What `doctor` found of one thing that it examined. */
export interface Finding {
  name: string;
  /** `absent` is for what is not installed or set, and that nothing relies on. */
  status: 'ok' | 'absent' | 'warning' | 'failed';
  detail: string;
  hint?: string;
  path?: string;
  version?: string | null;
}

export type Outcome = Omit<Finding, 'name'>;
