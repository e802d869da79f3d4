import { trimPasted } from '@thornbill/model';

/** Names and keys that look the same are the same: spreadsheets and web pages bring spaces of their own. */
export function plainSpelling(text: string): string {
  return trimPasted(text)
    .replace(/\p{Zs}/gu, ' ')
    .normalize();
}

export function lostCharacterIn(cells: readonly string[]): string | undefined {
  const isLost = cells.some((cell) => cell.includes('\uFFFD'));
  return isLost ? 'A character was lost: save the file as UTF-8' : undefined;
}

export function filledCount(cells: readonly string[]): number {
  return cells.filter(Boolean).length;
}
