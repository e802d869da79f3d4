import { BadInputError, TooLargeError } from '../errors.js';
import { type Json, JsonNumber, type JsonObject, setMember } from './json.js';

export const MAX_JSON_DEPTH = 255;
/** An object or an array takes the memory of several plain values, and counts as that many. */
const CONTAINER_WEIGHT = 4;
const MAX_UPLOAD_VALUES = 2_500_000;
const MAX_NUMBER_LENGTH = 1024;

const PREAMBLE = /^\uFEFF?(?:\s*\)\]\}'\n)?/;
const NUMBER = /^-?(?:0|[1-9]\d*)(?:\.\d+)?(?:[eE][+-]?\d+)?$/;
const FOUR_HEX_DIGITS = /^[0-9a-fA-F]{4}$/;
const LINE_END = /[\n\r]|$/g;
const KEYWORDS = new Map<string, Json>([
  ['true', true],
  ['false', false],
  ['null', null],
]);
const ESCAPES = new Map(
  Object.entries({
    b: '\b',
    f: '\f',
    n: '\n',
    r: '\r',
    t: '\t',
    '\n': '\n',
    '"': '"',
    "'": "'",
    '/': '/',
    '\\': '\\',
  }),
);

const ENDS_WORD = new Uint8Array(128);
for (const character of '{}[]:,;=/\\# \t\f\r\n\0') ENDS_WORD[character.charCodeAt(0)] = 1;

/**
 * Reads JSON as leniently as ThingsBoard does (bare words, single quotes, comments, `=` and `;`),
 * and keeps every number exact. Throws a `BadInputError` that names the place and the cause.
 */
export function parseJson(text: string): Json {
  return new Parser(text, Infinity).document();
}

/** For text from outside, of which a few megabytes can spell half a gigabyte of empty objects. */
export function parseUpload(text: string): Json {
  return new Parser(text, MAX_UPLOAD_VALUES).document();
}

class Parser {
  private at = 0;

  constructor(
    private readonly text: string,
    private valuesLeft: number,
  ) {}

  document(): Json {
    if (this.text[0] !== '{') this.at = PREAMBLE.exec(this.text)?.[0].length ?? 0;
    const value = this.value(0);
    this.skipSpace();
    if (this.at < this.text.length) throw this.unexpected('the end');
    return value;
  }

  private value(depth: number): Json {
    const next = this.peek();
    this.count(next === '{' || next === '[' ? CONTAINER_WEIGHT : 1);
    if (next === '"' || next === "'") return this.quoted(next);
    if (next !== '{' && next !== '[') return this.scalar(this.word('a value'));
    if (depth === MAX_JSON_DEPTH) throw this.fault(`nested deeper than ${MAX_JSON_DEPTH} levels`);
    this.at++;
    return next === '{' ? this.object(depth + 1) : this.array(depth + 1);
  }

  private count(weight: number): void {
    if ((this.valuesLeft -= weight) < 0)
      throw new TooLargeError(
        `The JSON exceeds ${MAX_UPLOAD_VALUES} values, with each object and array counted as ${CONTAINER_WEIGHT}`,
      );
  }

  private object(depth: number): JsonObject {
    const members: JsonObject = new Map();
    if (this.take('}')) return members;
    do {
      const next = this.peek();
      const key = next === '"' || next === "'" ? this.quoted(next) : this.word('a key');
      if (!this.take(':')) {
        if (!this.take('=')) throw this.unexpected("':'");
        if (this.text[this.at] === '>') this.at++;
      }
      setMember(members, key, this.value(depth));
    } while (this.take(',') || this.take(';'));
    if (!this.take('}')) throw this.unexpected("',' or '}'");
    return members;
  }

  private array(depth: number): Json[] {
    const elements: Json[] = [];
    if (this.take(']')) return elements;
    do {
      const next = this.peek();
      const isGap = next === ',' || next === ';' || next === ']';
      if (isGap) this.count(1);
      elements.push(isGap ? null : this.value(depth));
    } while (this.take(',') || this.take(';'));
    if (!this.take(']')) throw this.unexpected("',' or ']'");
    return elements;
  }

  private scalar(word: string): Json {
    if (!NUMBER.test(word)) {
      const keyword = KEYWORDS.get(word.toLowerCase());
      return keyword === undefined ? word : keyword;
    }
    const mayOverflow = word.length > 300 || word.includes('e') || word.includes('E');
    if (mayOverflow && (word.length > MAX_NUMBER_LENGTH || !Number.isFinite(Number(word)))) {
      this.at -= word.length;
      throw this.fault('the number is out of range');
    }
    return new JsonNumber(word);
  }

  private word(expected: string): string {
    const { text, at: start } = this;
    let end = start;
    while (end < text.length && ENDS_WORD[text.charCodeAt(end)] !== 1) end++;
    if (end === start) throw this.unexpected(expected);
    this.at = end;
    return text.slice(start, end);
  }

  private quoted(quote: string): string {
    const { text } = this;
    let unescaped = '';
    let start = ++this.at;
    for (;;) {
      const character = text[this.at];
      if (character === quote) break;
      if (character === undefined) throw this.unexpected('a closing quote');
      if (character === '\0') throw this.nulFault();
      if (character === '\\') {
        unescaped += text.slice(start, this.at) + this.escape();
        start = this.at;
      } else {
        this.at++;
      }
    }
    const rest = text.slice(start, this.at++);
    // An escape can spell half of a surrogate pair, which UTF-8 cannot hold.
    return unescaped === '' ? rest : (unescaped + rest).toWellFormed();
  }

  private escape(): string {
    const letter = this.text.charAt(this.at + 1);
    const simple = ESCAPES.get(letter);
    if (simple !== undefined) {
      this.at += 2;
      return simple;
    }
    const digits = this.text.slice(this.at + 2, this.at + 6);
    if (letter !== 'u' || !FOUR_HEX_DIGITS.test(digits)) throw this.fault('unknown escape');
    if (digits === '0000') throw this.nulFault();
    this.at += 6;
    return String.fromCharCode(parseInt(digits, 16));
  }

  private take(character: string): boolean {
    if (this.peek() !== character) return false;
    this.at++;
    return true;
  }

  /** The next character that is neither white space nor part of a comment. */
  private peek(): string | undefined {
    for (;;) {
      this.skipSpace();
      const next = this.text[this.at];
      if ((next !== '/' && next !== '#') || !this.skipComment()) return next;
    }
  }

  private skipSpace(): void {
    for (;;) {
      const code = this.text.charCodeAt(this.at);
      if (code !== 0x20 && code !== 0x0a && code !== 0x0d && code !== 0x09) return;
      this.at++;
    }
  }

  private skipComment(): boolean {
    const { text, at } = this;
    if (text[at] === '#' || text.startsWith('//', at)) {
      LINE_END.lastIndex = at;
      this.at = LINE_END.exec(text)?.index ?? text.length;
      return true;
    }
    if (!text.startsWith('/*', at)) return false;
    const end = text.indexOf('*/', at + 2);
    if (end < 0) throw this.fault('the comment never ends');
    this.at = end + 2;
    return true;
  }

  private unexpected(expected: string): BadInputError {
    const found = this.text[this.at];
    if (found === '\0') return this.nulFault();
    const name = found === undefined ? 'the end' : JSON.stringify(found);
    return this.fault(`expected ${expected}, found ${name}`);
  }

  private nulFault(): BadInputError {
    return this.fault('a NUL character is not allowed');
  }

  private fault(cause: string): BadInputError {
    return new BadInputError(`Malformed JSON at character ${this.at + 1}: ${cause}`);
  }
}
