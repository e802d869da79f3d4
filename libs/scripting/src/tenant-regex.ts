import { RE2JS } from 're2js';

/** Compiling this many takes about 0.1 s, and cannot be interrupted. */
const MAX_INSTRUCTIONS = 50_000;
const MAX_PATTERN_LENGTH = 10_000;
/** An escape, a class, a counted repetition, or one character. */
const TOKEN = /\\[pPx]\{[^{}]*\}|\\.|\[(?:\\.|[^\\\]])*\]|\{(?:\d*,)?(\d+),?\}|./gs;

/** For RE2's engine, on which one search takes linear time. */
export function compileRegex(source: string): RE2JS {
  if (source.length > MAX_PATTERN_LENGTH || expandedSize(source) > MAX_INSTRUCTIONS)
    throw new Error('The regular expression is too large');
  return RE2JS.compile(source);
}

/** The number of tokens once every counted repetition is written out. */
function expandedSize(source: string): number {
  const groupStarts: number[] = [];
  let size = 0;
  let lastSize = 0;
  for (const [token, count] of source.matchAll(TOKEN)) {
    if (token === '(') groupStarts.push(size);
    size += count === undefined ? 1 : lastSize * Number(count);
    lastSize = token === ')' ? size - (groupStarts.pop() ?? 0) : 1;
  }
  return size;
}

/** The native `indexOf` passes this many characters in the time that the engine takes for one. */
const NATIVE_SPEEDUP = 32;

/** The part of re2js through which every search goes. Its version is pinned, and tests cover this. */
interface Engine {
  executeEngine(input: { charSequence: unknown }, ...rest: unknown[]): unknown;
}

/**
 * Tells `onRead` how many characters `work` has the engine read. It may throw to end the work.
 * Finding all matches can read the rest of the text for each, and the engine has no limit of its own.
 */
export function watchReads<Result>(
  regex: RE2JS,
  onRead: (characters: number) => void,
  work: () => Result,
): Result {
  const engine = regex.re2() as unknown as Engine;
  const unwatched = Object.getPrototypeOf(engine) as Engine;
  engine.executeEngine = (input, ...rest) => {
    input.charSequence = new WatchedText(String(input.charSequence), onRead);
    return unwatched.executeEngine.call(engine, input, ...rest);
  };
  try {
    return work();
  } finally {
    Reflect.deleteProperty(engine, 'executeEngine');
  }
}

class WatchedText {
  constructor(
    private readonly text: string,
    private readonly onRead: (characters: number) => void,
  ) {}

  charCodeAt(index: number): number {
    this.onRead(1);
    return this.text.charCodeAt(index);
  }

  indexOf(part: string, from: number): number {
    const found = this.text.indexOf(part, from);
    this.onRead(((found < 0 ? this.text.length : found) - from) / NATIVE_SPEEDUP);
    return found;
  }
}
