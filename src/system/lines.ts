export interface LineReader {
  write(text: string): void;
  end(): void;
}

/** Cuts a stream of text into lines in bounded memory. Of a line longer than `longest`, only the start is passed on. */
export function readLines(longest: number, onLine: (line: string, wasCut: boolean) => void): LineReader {
  let pending = '';
  let wasCut = false;

  const keep = (text: string, start: number, end: number) => {
    const room = longest - pending.length;
    wasCut ||= end - start > room;
    pending += text.slice(start, Math.min(end, start + room));
  };

  const emit = () => {
    onLine(pending.endsWith('\r') ? pending.slice(0, -1) : pending, wasCut);
    pending = '';
    wasCut = false;
  };

  return {
    write(text) {
      let start = 0;
      for (let end = text.indexOf('\n'); end !== -1; end = text.indexOf('\n', start)) {
        keep(text, start, end);
        emit();
        start = end + 1;
      }
      keep(text, start, text.length);
    },
    end() {
      if (pending !== '') emit();
    },
  };
}
