import { BadInputError, hasMarkup, MAX_NAME_LENGTH } from '@thornbill/model';
import type { EntityKind } from './entity-kind.js';
import type { Entity } from './table.js';

export function checkTexts<Row extends Entity>(kind: EntityKind<Row>, row: Row): void {
  const { label, nameProperty, shortTexts = [] } = kind;
  const values = new Map<string, unknown>(Object.entries(row));
  const name = values.get(nameProperty);
  if (typeof name !== 'string' || name.trim() === '') {
    throw new BadInputError(`${label} ${nameProperty} should be specified!`);
  }
  for (const property of [nameProperty, ...shortTexts]) checkLength(property, values.get(property));
  for (const property of [nameProperty, ...shortTexts, 'description', 'additionalInfo']) {
    checkNoMarkup({ [property]: values.get(property) });
  }
}

export function checkNoMarkup(properties: Readonly<Record<string, unknown>>): void {
  for (const [property, value] of Object.entries(properties)) {
    if (holdsMarkup(value)) throw new BadInputError(`Validation error: ${property} is malformed`);
  }
}

export function checkLength(property: string, value: unknown): void {
  if (typeof value === 'string' && value.length > MAX_NAME_LENGTH) {
    throw new BadInputError(
      `Validation error: ${property} length must be equal or less than ${MAX_NAME_LENGTH}`,
    );
  }
}

function holdsMarkup(value: unknown): boolean {
  if (typeof value === 'string') return hasMarkup(value);
  if (typeof value !== 'object' || value === null) return false;
  if (Array.isArray(value)) return value.some(holdsMarkup);
  return Object.entries(value).some(([key, member]) => hasMarkup(key) || holdsMarkup(member));
}
