// TypeScript's library does not declare these yet.
interface ExactJson {
  parse(
    text: string,
    revive: (key: string, value: unknown, of?: { source?: string }) => unknown,
  ): unknown;
  rawJSON(text: string): unknown;
}

/** Its numbers are good only for `JSON.stringify`, which writes them as they were written. */
export function parseExactly(text: string): unknown {
  const json = JSON as unknown as ExactJson;
  return json.parse(text, (_, value, of) =>
    typeof value === 'number' && of?.source ? json.rawJSON(of.source) : value,
  );
}
