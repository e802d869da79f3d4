/** An array parameter of numbers or UUIDs. They need no quoting, which is most of the driver's cost. */
export function arrayLiteral(elements: readonly (number | string)[]): string {
  return `{${elements.join()}}`;
}

/** A JSON array of objects, from the text between the braces of each. */
export function objectsLiteral(objects: readonly string[]): string {
  return objects.length === 0 ? '[]' : `[{${objects.join('},{')}}]`;
}
