import { ScriptCompileError } from '../script.js';
import { put } from './library/collections.js';
import { FUNCTIONS } from './library/globals.js';
import { asElement, callMethod, readIndex, readProperty, writeIndex } from './members.js';
import { meter } from './meter.js';
import { CASTS, isEmpty, OPERATORS, TYPE_TESTS, UNARY_OPERATORS } from './operators.js';
import { grouped } from './precedence.js';
import type { Scope, ScriptFunction } from './scope.js';
import type { Assignment, Binary, Expression } from './syntax.js';
import {
  booleanOf,
  Double,
  FixedArray,
  float,
  intOf,
  narrowest,
  type Value,
  type ValueMap,
} from './values.js';

export type Evaluate = (scope: Scope) => Value;

/** Turns expressions into closures. */
export class ExpressionCompiler {
  /** How many nodes it has compiled. A statement costs as many steps as it has. */
  size = 0;

  constructor(private readonly functions: ReadonlyMap<string, ScriptFunction>) {}

  compile(node: Expression): Evaluate {
    this.size++;
    switch (node.kind) {
      case 'constant':
        return () => node.value;
      case 'empty':
        return () => '';
      case 'number': {
        const number = numberLiteral(node.text);
        return () => number;
      }
      case 'name':
        return (scope) => {
          const value = scope.find(node.name);
          if (value === undefined) throw new Error(`${node.name} is not defined`);
          return value;
        };
      case 'isdef':
        return (scope) => scope.find(node.name) !== undefined;
      case 'list':
        return this.all(node.elements);
      case 'map': {
        const entries = node.entries.map(
          ([key, value]) => [this.compile(key), this.compile(value)] as const,
        );
        return (scope) => {
          const map: ValueMap = new Map();
          for (const [key, value] of entries) put(map, key(scope), value(scope));
          return map;
        };
      }
      case 'array': {
        const [elements, length] = [
          this.all(node.elements ?? []),
          node.length && this.compile(node.length),
        ];
        return (scope) =>
          newArray(node.type, length ? zeros(intOf(length(scope))) : elements(scope));
      }
      case 'call':
        return this.call(node.name, this.all(node.args));
      case 'member':
      case 'index':
        return this.path(node);
      case 'unary':
      case 'cast': {
        const apply =
          node.kind === 'cast' ? known(CASTS, node.type) : known(UNARY_OPERATORS, node.operator);
        const operand = this.compile(node.operand);
        return (scope) => apply(operand(scope));
      }
      case 'operations':
        return this.compile(grouped(node));
      case 'binary':
        return this.binary(node);
      case 'ternary': {
        const [test, then, otherwise] = [
          this.compile(node.test),
          this.compile(node.then),
          this.compile(node.otherwise),
        ];
        return (scope) => (booleanOf(test(scope)) ? then(scope) : otherwise(scope));
      }
      case 'assign':
        return this.assignment(node);
    }
  }

  private all(nodes: readonly Expression[]): (scope: Scope) => Value[] {
    const parts = nodes.map((node) => this.compile(node));
    return (scope) => parts.map((part) => part(scope));
  }

  private call(name: string, args: (scope: Scope) => Value[]): Evaluate {
    const builtin = FUNCTIONS.get(name);
    return (scope) => {
      const own = this.functions.get(name);
      if (own) return own(scope, args(scope));
      if (builtin === undefined) throw new Error(`There is no function ${name}`);
      meter.spend(4);
      return builtin(...args(scope));
    };
  }

  private path(node: Extract<Expression, { subject: Expression }>): Evaluate {
    const subject = this.compile(node.subject);
    const isGuarded = hasGuard(node.subject);
    let step: (value: Value, scope: Scope) => Value;
    if (node.kind === 'index') {
      const key = this.compile(node.key);
      step = (value, scope) => readIndex(value, key(scope));
    } else {
      const args = node.args && this.all(node.args);
      step = (value, scope) =>
        args ? callMethod(value, node.name, args(scope)) : readProperty(value, node.name);
    }
    return (scope) => {
      const value = subject(scope);
      return value === null && isGuarded ? null : step(value, scope);
    };
  }

  private binary({ operator, left: leftNode, right: rightNode }: Binary): Evaluate {
    const [left, right] = [this.compile(leftNode), this.compile(rightNode)];
    if (rightNode.kind === 'empty' && operator.endsWith('='))
      return (scope) => isEmpty(left(scope)) !== (operator === '!=');
    switch (operator) {
      case '&&':
        return (scope) => booleanOf(left(scope)) && booleanOf(right(scope));
      case '||':
        return (scope) => booleanOf(left(scope)) || booleanOf(right(scope));
      case 'or':
        return (scope) => {
          const first = left(scope);
          return first === null || first === '' ? right(scope) : first;
        };
      case 'is':
      case 'instanceof': {
        const test = known(TYPE_TESTS, 'name' in rightNode ? rightNode.name : '');
        return (scope) => test(left(scope));
      }
      default: {
        const apply = known(OPERATORS, operator);
        return (scope) => apply(left(scope), right(scope));
      }
    }
  }

  private assignment({ target, operator, value: valueNode, givesOld }: Assignment): Evaluate {
    const operand = this.compile(valueNode);
    const combine = operator === '' ? undefined : known(OPERATORS, operator);
    const update = (scope: Scope, read: () => Value, write: (value: Value) => void): Value => {
      const old = combine ? read() : null;
      const value = combine ? combine(old, operand(scope)) : operand(scope);
      write(value);
      return givesOld ? old : value;
    };
    if (target.kind === 'name') {
      const read = this.compile(target);
      return (scope) =>
        update(
          scope,
          () => read(scope),
          (value) => scope.assign(target.name, value),
        );
    }
    if (target.kind !== 'index' && (target.kind !== 'member' || target.args))
      throw new ScriptCompileError('This cannot be assigned to');
    const subject = this.compile(target.subject);
    const key = this.compile(
      target.kind === 'index' ? target.key : { kind: 'constant', value: target.name },
    );
    return (scope) => {
      const [container, at] = [subject(scope), key(scope)];
      return update(
        scope,
        () => readIndex(container, at),
        (value) => writeIndex(container, at, value),
      );
    };
  }
}

function hasGuard(node: Expression): boolean {
  return 'subject' in node && ((node.kind === 'member' && node.guards) || hasGuard(node.subject));
}

function known<Entry>(table: Readonly<Record<string, Entry>>, name: string): Entry {
  if (!Object.hasOwn(table, name))
    throw new ScriptCompileError(`${name || 'That'} is not a known type`);
  return table[name] as Entry;
}

function numberLiteral(text: string): Value {
  const isHex = /^0x/i.test(text);
  const [, digits = '', suffix = ''] =
    (isHex ? /^(.*?)([lL]?)$/ : /^(.*?)([lLfFdDBI]?)$/).exec(text) ?? [];
  if (/^f$/i.test(suffix)) return float(Number(digits));
  if (!isHex && /[.edB]/i.test(text)) return new Double(Number(digits));
  const whole = BigInt(/^0[0-7]+$/.test(digits) ? `0o${digits}` : digits);
  return suffix === '' ? narrowest(whole) : BigInt.asIntN(64, whole);
}

function zeros(length: number): Value[] {
  meter.spend(length);
  return new Array<Value>(length).fill(0);
}

function newArray(elementType: string, values: readonly Value[]): Value {
  return Object.assign(
    FixedArray.from(values, (value) => asElement(elementType, value)),
    { elementType },
  );
}
