import type { FieldConfiguration } from '@thornbill/rules';
import { compileFormula, type FieldScriptInput } from '@thornbill/scripting';
import { CalculationError, type Calculator, complete } from '../calculation.js';
import { numberOf, withDecimals } from '../values.js';

/** Throws a `ScriptCompileError`, and what it gives a `CalculationError`. */
export function formulaOf(
  expression: string,
  names: string[],
): (all: FieldScriptInput['arguments']) => number {
  const formula = compileFormula(expression, names);
  return (all) => {
    const numbers = names.map((name) => {
      const argument = all.get(name);
      const number = argument && 'value' in argument ? numberOf(argument.value) : undefined;
      if (number === undefined) throw new CalculationError(`Argument '${name}' is not a number.`);
      return number;
    });
    const result = formula(numbers);
    if (!Number.isFinite(result))
      throw new CalculationError(`The expression gives ${result}, as a division by zero does`);
    return result;
  };
}

export function simpleCalculator({
  arguments: given,
  expression,
  output,
  useLatestTs,
}: FieldConfiguration<'SIMPLE'>): Calculator {
  const formula = formulaOf(expression, Object.keys(given));
  const key = output.name ?? '';
  return {
    calculate(calculation) {
      const { arguments: all, latestTs } = complete(calculation.arguments);
      const values = new Map([[key, withDecimals(formula(all), output)]]);
      return { result: { samples: [{ ts: useLatestTs ? latestTs : undefined, values }] } };
    },
  };
}
