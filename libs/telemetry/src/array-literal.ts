/** An array parameter of numbers or UUIDs. They need no quoting, which is most of the driver's cost. */
export function arrayLiteral(elements: readonly (number | string)[]): string {
  return `{${elements.join()}}`;
}
