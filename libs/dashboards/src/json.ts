export type Members = Record<string, unknown>;

/** Of an object or an array. Anything else has none. */
export function membersOf(json: unknown): Members {
  return typeof json === 'object' && json !== null ? (json as Members) : {};
}

/** A copy in which no object has a member that is null or undefined. */
export function withoutNulls<Json>(json: Json): Json {
  // In a list, what is left out becomes null again.
  const text = JSON.stringify([json], (_name, value: unknown) => value ?? undefined);
  return (JSON.parse(text) as [Json])[0];
}
