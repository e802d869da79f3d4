import type { Expression, Operations } from './syntax.js';

const LEVELS = [
  'or',
  '||',
  '&&',
  '|',
  '^',
  '&',
  '== === != ~= contains',
  '< > <= >= is instanceof',
  '<< >> >>>',
  '+ -',
  '* / %',
  '**',
];
const RANKS = new Map(
  LEVELS.flatMap((level, rank) => level.split(' ').map((operator) => [operator, rank] as const)),
);

/** Every operator groups to the left, `**` too. */
export function grouped({ first, rest }: Operations): Expression {
  let at = 0;
  const rankAt = (): number => RANKS.get(rest[at]?.[0] ?? '') ?? -1;
  const climb = (start: Expression, lowest: number): Expression => {
    let left = start;
    for (let rank = rankAt(); rank >= lowest; rank = rankAt()) {
      const [operator, operand] = rest[at++] as Operations['rest'][number];
      left = { kind: 'binary', operator, left, right: climb(operand, rank + 1) };
    }
    return left;
  };
  return climb(first, 0);
}
