// A device's text stays text, even inside its owner's HTML. Its punctuation passes through Markdown
// and the parser as private characters, which become themselves again in the finished text nodes.

const PRIVATE_BASE = 0xf700;
const PUNCTUATION = /[\n!-/:-@[-`{-~]/g;
/** What starts a tag, an entity or a Markdown link, also where it is escaped in JSON. */
const MARKUP = /<|\\u003c|&(?=#|\w+;)|(?<=\])[(:]/gi;
const SHIELDED = /[\uf70a\uf721-\uf77e]/g;

const shielded = (character: string): string =>
  String.fromCharCode(PRIVATE_BASE + character.charCodeAt(0));

/** For a place in a template. */
export function shield(text: string): string {
  return text.replace(PUNCTUATION, shielded);
}

/** For a function's argument, which must still parse as a number, a date or JSON. */
export function shieldMarkup(text: string): string {
  return text.replace(MARKUP, (found) => shielded(found.length === 1 ? found : '<'));
}

export function unshield(text: string): string {
  return text.replace(SHIELDED, (found) => String.fromCharCode(found.charCodeAt(0) - PRIVATE_BASE));
}

export function hasMarkup(text: string): boolean {
  return /<[a-z!/]|&(#|\w+;)/i.test(text);
}
