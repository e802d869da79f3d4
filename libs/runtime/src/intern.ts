/**
 * An equal string that all callers share, for text that very many long-lived objects hold. The engine
 * keeps one copy of each property name, and frees it with its last user.
 */
export function intern(text: string): string {
  const named = Object.create(null) as Record<string, true>;
  named[text] = true;
  return Object.keys(named)[0] ?? text;
}
