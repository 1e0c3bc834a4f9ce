/** The flag with its value, or nothing when there is no value. */
export function option(flag: string, value: string | null | undefined): string[] {
  return value ? [flag, value] : [];
}

/** Whether the user's own arguments already set one of `flags`. */
export function hasFlag(args: readonly string[], ...flags: string[]): boolean {
  return args.some((argument) => flags.some((flag) => argument === flag || argument.startsWith(`${flag}=`)));
}
