/** Names and keys that look the same are the same: spreadsheets and web pages bring spaces of their own. */
export function plainSpelling(text: string): string {
  return text
    .replace(/[\u200B\u2060]/g, '')
    .replace(/\p{Zs}/gu, ' ')
    .normalize()
    .trim();
}

export function lostCharacterIn(cells: readonly string[]): string | undefined {
  const isLost = cells.some((cell) => cell.includes('\uFFFD'));
  return isLost ? 'A character was lost: save the file as UTF-8' : undefined;
}

export function filledCount(cells: readonly string[]): number {
  return cells.filter(Boolean).length;
}
