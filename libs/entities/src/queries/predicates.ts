import { BadInputError, numberIn, type Value, valueToText } from '@thornbill/model';
import type { Operand } from '@thornbill/telemetry';
import type { Comparison, Predicate, PredicateValue } from './query.js';
import type { Statement } from './statement.js';
import { boundedSearch } from './time-limit.js';

const MAX_OPERAND_LENGTH = 65_536;

export const NUMERIC_OPERATORS: Readonly<Record<string, string>> = {
  EQUAL: '=',
  NOT_EQUAL: '<>',
  GREATER: '>',
  LESS: '<',
  GREATER_OR_EQUAL: '>=',
  LESS_OR_EQUAL: '<=',
};

type StringTest = (subject: string, operand: string) => string;

const listIn = (text: string): string =>
  `ARRAY(SELECT btrim(item, ' "''') FROM unnest(string_to_array(${text}, ',')) AS item)`;

export const STRING_TESTS: Readonly<Record<string, StringTest>> = {
  EQUAL: (subject, operand) => `${subject} = ${operand}`,
  NOT_EQUAL: (subject, operand) => `${subject} IS DISTINCT FROM ${operand}`,
  STARTS_WITH: (subject, operand) => `starts_with(${subject}, ${operand})`,
  ENDS_WITH: (subject, operand) => `right(${subject}, length(${operand})) = ${operand}`,
  CONTAINS: (subject, operand) => `strpos(${subject}, ${operand}) > 0`,
  NOT_CONTAINS: (subject, operand) => `strpos(${subject}, ${operand}) = 0`,
  IN: (subject, operand) => `${subject} = ANY(${listIn(operand)})`,
  NOT_IN: (subject, operand) => `${subject} <> ALL(${listIn(operand)})`,
};

export async function predicateSql(
  statement: Statement,
  operand: Operand,
  predicate: Predicate,
  resolve: (value: PredicateValue) => Promise<Value | null>,
  isTimed = true,
): Promise<string> {
  if (predicate.type !== 'COMPLEX') {
    const sql = comparisonSql(statement, operand, predicate, await resolve(predicate.value));
    return isTimed ? statement.timed(sql) : sql;
  }
  const parts: string[] = [];
  for (const each of predicate.predicates)
    parts.push(await predicateSql(statement, operand, each, resolve));
  return `(${parts.join(` ${predicate.operation} `) || 'true'})`;
}

function comparisonSql(
  statement: Statement,
  operand: Operand,
  { type, operation, ignoreCase }: Comparison,
  value: Value | null,
): string {
  if (type === 'STRING') {
    if (value === null || value === '') return 'true';
    const cased = (text: string): string => (ignoreCase ? `lower(${text})` : text);
    const test = STRING_TESTS[operation] as StringTest;
    const text = valueToText(value);
    if (text.length > MAX_OPERAND_LENGTH)
      throw new BadInputError(`A filter's text may have at most ${MAX_OPERAND_LENGTH} characters`);
    const parameter = cased(statement.add(text, 'text'));
    const partLength = operation.endsWith('CONTAINS') ? text.length : 0;
    return boundedSearch(operand.string, partLength, (subject) => test(cased(subject), parameter));
  }
  const operator = NUMERIC_OPERATORS[operation] as string;
  if (type === 'BOOLEAN')
    return `${operand.boolean} ${operator} ${statement.add(value === true || value === 'true', 'boolean')}`;
  const number = value === null ? undefined : numberIn(value);
  if (number === undefined)
    throw new BadInputError('A numeric filter needs a number to compare with');
  return `${operand.number} ${operator} ${statement.add(String(number), 'numeric')}`;
}
