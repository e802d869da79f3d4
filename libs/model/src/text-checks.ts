export const MAX_NAME_LENGTH = 255;

const TAG = /<[a-zA-Z/!?]/;

/** Whether text holds an HTML tag or a `{{template}}`, which ThingsBoard's dashboards would run. */
export function hasMarkup(text: string): boolean {
  const opening = text.indexOf('{{');
  return TAG.test(text) || (opening >= 0 && text.includes('}}', opening));
}

/** Why a telemetry or attribute key cannot be stored, if it cannot. */
export function keyProblem(key: string): string | undefined {
  if (key.trim() === '') return 'a key is blank';
  if (key.length > MAX_NAME_LENGTH) {
    return `key "${key.slice(0, 32).toWellFormed()}…" is longer than ${MAX_NAME_LENGTH} characters`;
  }
  return hasMarkup(key) ? `key ${JSON.stringify(key)} holds markup` : undefined;
}

/** Without the spaces around it, and the invisible characters that copying from a page brings along. */
export function trimPasted(text: string): string {
  return text
    .replace(/[\u00AD\u200B\u200E\u200F\u202A-\u202E\u2060\u2066-\u2069\uFEFF]/g, '')
    .trim();
}
