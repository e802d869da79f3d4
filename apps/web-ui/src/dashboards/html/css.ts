const ESCAPE = /\\(?:([\da-f]{1,6})(?:\r\n|[ \t\r\n\f])?|([^]))/gi;
/** The functions that load something, unless it is a part of the page or an image that it holds. */
const LOADS = /(?:url(?!\(\s*["']?(?:#|data:image\/|blob:))|image-set|image|src)\(/gi;

/** CSS that can make no request. */
export function withoutRequests(css: string): string {
  // Any letter of a function's name can be escaped. Other escapes get a length that nothing can add to.
  const plain = css.replace(ESCAPE, (whole, hex?: string, literal?: string) => {
    const code = hex === undefined ? (literal?.charCodeAt(0) ?? 0) : parseInt(hex, 16);
    if (code < 128 && /[a-z-]/i.test(String.fromCharCode(code))) return String.fromCharCode(code);
    return hex === undefined ? whole : `\\${hex.padStart(6, '0')} `;
  });
  return plain.replace(LOADS, 'blocked(').replace(/@import/gi, '@blocked');
}
