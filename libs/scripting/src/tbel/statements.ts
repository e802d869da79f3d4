import { ScriptCompileError } from '../script.js';
import { ExpressionCompiler } from './expressions.js';
import { entriesOf } from './library/collections.js';
import { meter } from './meter.js';
import { equal } from './operators.js';
import { Scope, type ScriptFunction } from './scope.js';
import type { Block, Loop, Statement, Switch } from './syntax.js';
import { booleanOf, intOf, isNumeric, listOf, type Value } from './values.js';

class Returned {
  constructor(readonly value: Value) {}
}

const BREAK = Symbol('break');

/** A statement's value, or the way in which it leaves its block. */
type Completion = Value | Returned | typeof BREAK;
type Execute = (scope: Scope) => Completion;

/** Turns a script's statements into closures. */
export class StatementCompiler {
  private readonly functions = new Map<string, ScriptFunction>();
  private readonly expressions = new ExpressionCompiler(this.functions);

  /** Without `return`, the last statement's value is the result. */
  body(block: Block): (scope: Scope) => Value {
    const run = this.sequence(block);
    return (scope) => {
      const completion = run(scope);
      if (completion instanceof Returned) return completion.value;
      return completion === BREAK ? null : completion;
    };
  }

  private sequence(block: Block): Execute {
    const steps = block.map((statement) => this.metered(statement));
    return (scope) => {
      let completion: Completion = null;
      for (const step of steps) {
        completion = step(scope);
        if (completion === BREAK || completion instanceof Returned) break;
      }
      return completion;
    };
  }

  private block(block: Block): Execute {
    const run = this.sequence(block);
    return (scope) => run(new Scope(scope));
  }

  /** Compiles something, and gives with it what one run costs. */
  private priced<Compiled>(compile: () => Compiled): [Compiled, number] {
    const before = this.expressions.size;
    const compiled = compile();
    const cost = 1 + (this.expressions.size - before) / 4;
    this.expressions.size = before;
    return [compiled, cost];
  }

  private metered(statement: Statement): Execute {
    const [run, cost] = this.priced(() => this.statement(statement));
    return (scope) => {
      meter.spend(cost);
      return run(scope);
    };
  }

  private statement(node: Statement): Execute {
    switch (node.kind) {
      case 'expression':
        return this.expressions.compile(node.value);
      case 'declare':
      case 'return': {
        const value = this.expressions.compile(node.value ?? { kind: 'constant', value: null });
        if (node.kind === 'return') return (scope) => new Returned(value(scope));
        return (scope) => {
          const initial = value(scope);
          scope.declare(node.name, initial);
          return initial;
        };
      }
      case 'break':
        return () => BREAK;
      case 'if': {
        const [test, then, otherwise] = [
          this.expressions.compile(node.test),
          this.block(node.then),
          this.block(node.otherwise),
        ];
        return (scope) => (booleanOf(test(scope)) ? then(scope) : otherwise(scope));
      }
      case 'each': {
        const [source, body] = [this.expressions.compile(node.source), this.sequence(node.body)];
        return (scope) => {
          for (const item of itemsOf(source(scope))) {
            const inner = new Scope(scope);
            inner.declare(node.name, item);
            const completion = body(inner);
            if (completion === BREAK) break;
            if (completion instanceof Returned) return completion;
          }
          return null;
        };
      }
      case 'loop':
        return this.loop(node);
      case 'switch':
        return this.choice(node);
      case 'function': {
        const body = this.body(node.body);
        this.functions.set(node.name, (caller, args) => {
          const scope = new Scope(caller.root, true);
          for (const [index, name] of node.parameters.slice(0, args.length).entries())
            scope.declare(name, args[index] ?? null);
          return meter.nested(() => body(scope));
        });
        return () => null;
      }
    }
  }

  private loop(node: Loop): Execute {
    const first = node.first && this.metered(node.first);
    const test = this.metered({
      kind: 'expression',
      value: node.test ?? { kind: 'constant', value: true },
    });
    const step = node.step && this.metered({ kind: 'expression', value: node.step });
    const body = this.block(node.body);
    return (outer) => {
      const scope = new Scope(outer);
      first?.(scope);
      for (
        let skipsTest = node.testsLast ?? false;
        skipsTest || booleanOf(test(scope) as Value);
        skipsTest = false
      ) {
        const completion = body(scope);
        if (completion === BREAK) break;
        if (completion instanceof Returned) return completion;
        step?.(scope);
      }
      return null;
    };
  }

  private choice({ subject: subjectNode, cases: caseNodes }: Switch): Execute {
    if (
      caseNodes
        .slice(0, -1)
        .some(
          ({ body }) => body.length > 0 && !['break', 'return'].includes(body.at(-1)?.kind ?? ''),
        )
    ) {
      throw new ScriptCompileError('A case that is not empty must end with break or return');
    }
    const subject = this.expressions.compile(subjectNode);
    const values = caseNodes.map(({ value }) => value && this.expressions.compile(value));
    const bodies = caseNodes.map(({ body }) => (body.length > 0 ? this.block(body) : undefined));
    return (scope) => {
      const chosen = subject(scope);
      const matched = values.findIndex((value) => value && equal(chosen, value(scope)));
      const start = matched < 0 ? values.indexOf(null) : matched;
      const completion = start < 0 ? null : (bodies.slice(start).find(Boolean)?.(scope) ?? null);
      return completion === BREAK ? null : completion;
    };
  }
}

/** A list's elements, a string's characters, a map's entries, or 1 to n. */
function itemsOf(source: Value): Value[] {
  if (source instanceof Map) return entriesOf(source);
  if (typeof source !== 'string' && !isNumeric(source)) return [...listOf(source)];
  const length = typeof source === 'string' ? source.length : intOf(source);
  meter.spend(length);
  return Array.from({ length }, (_, index) =>
    typeof source === 'string' ? source.charAt(index) : index + 1,
  );
}
