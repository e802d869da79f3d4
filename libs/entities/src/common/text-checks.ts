import { BadFieldsError, hasMarkup, MAX_NAME_LENGTH } from '@thornbill/model';
import type { EntityKind } from './entity-kind.js';
import type { Entity } from './table.js';

export function checkTexts(
  kind: Pick<EntityKind<Entity>, 'label' | 'nameProperty' | 'shortTexts'>,
  row: object,
): void {
  const { label, nameProperty, shortTexts = [] } = kind;
  const values = new Map<string, unknown>(Object.entries(row));
  const name = values.get(nameProperty);
  if (typeof name !== 'string' || name.trim() === '') {
    throw new BadFieldsError(
      [{ path: [nameProperty], message: 'This may not be blank' }],
      `${label} ${nameProperty} should be specified!`,
    );
  }
  for (const property of [nameProperty, ...shortTexts]) checkLength(property, values.get(property));
  for (const property of [nameProperty, ...shortTexts, 'description', 'additionalInfo']) {
    checkNoMarkup({ [property]: values.get(property) });
  }
}

export function checkNoMarkup(properties: Readonly<Record<string, unknown>>): void {
  for (const [property, value] of Object.entries(properties)) {
    const within = markupIn(value);
    if (!within) continue;
    const message = 'This may not hold a {{template}}, or a < that starts an HTML tag';
    throw new BadFieldsError(
      [{ path: [property, ...within], message }],
      `Validation error: ${property} is malformed`,
    );
  }
}

export function checkLength(property: string, value: unknown): void {
  if (typeof value === 'string' && value.length > MAX_NAME_LENGTH) {
    throw new BadFieldsError(
      [{ path: [property], message: `This may have at most ${MAX_NAME_LENGTH} characters` }],
      `Validation error: ${property} length must be equal or less than ${MAX_NAME_LENGTH}`,
    );
  }
}

/** The path of the first text with markup. It ends at a list, and before a key that has some. */
function markupIn(value: unknown): string[] | undefined {
  if (typeof value === 'string') return hasMarkup(value) ? [] : undefined;
  if (typeof value !== 'object' || value === null) return undefined;
  if (Array.isArray(value)) return value.some(markupIn) ? [] : undefined;
  for (const [key, member] of Object.entries(value)) {
    if (hasMarkup(key)) return [];
    const within = markupIn(member);
    if (within) return [key, ...within];
  }
  return undefined;
}
