import { humanize } from '../ui/format.js';

export type Path = readonly (string | number)[];

/** What the API has against one member of a request's body. */
export interface FieldProblem {
  readonly path: Path;
  readonly message: string;
}

/** Members that only wrap others, and that no form names. */
const WRAPPERS = new Set<Path[number]>(['profileData', 'jsonValue', 'additionalInfo']);

/** As "Alarms 1 › Create rules › Critical". */
export function placeOf(path: Path): string {
  return path
    .filter((step, index) => step !== path[index + 1])
    .filter((step, index, steps) => !WRAPPERS.has(step) || index === steps.length - 1)
    .map((step) => (typeof step === 'number' ? ` ${step + 1}` : ` › ${humanize(step)}`))
    .join('')
    .replace(/^[ ›]+/, '');
}

export function describeProblems(problems: readonly FieldProblem[]): string {
  return problems
    .map(({ path, message }) => (path.length > 0 ? `${placeOf(path)}: ${message}` : message))
    .join('\n');
}

/** The problem of the field at `place`, or of a part of its value. */
export function problemAt(
  problems: readonly FieldProblem[],
  place: Path = [],
): FieldProblem | undefined {
  if (place.length === 0) return undefined;
  return problems.find(({ path }) => {
    // A setting's form holds its `jsonValue` alone.
    const start = path[0] === 'jsonValue' && place[0] !== 'jsonValue' ? 1 : 0;
    return place.every((step, index) => step === path[start + index]);
  });
}
