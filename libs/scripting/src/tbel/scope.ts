import { CLASSES } from './library/globals.js';
import type { Value } from './values.js';

export type ScriptFunction = (caller: Scope, args: Value[]) => Value;

/** The variables of one block. */
export class Scope {
  private variables: Map<string, Value> | undefined;

  /** A function can read the variables beyond its boundary, but assigning to one makes a local. */
  constructor(
    private readonly parent?: Scope,
    private readonly isBoundary = false,
  ) {}

  get root(): Scope {
    return this.parent?.root ?? this;
  }

  declare(name: string, value: Value): void {
    (this.variables ??= new Map()).set(name, value);
  }

  find(name: string): Value | undefined {
    const value = this.variables?.get(name);
    if (value !== undefined) return value;
    return this.parent ? this.parent.find(name) : CLASSES.get(name);
  }

  assign(name: string, value: Value): void {
    (this.holderOf(name) ?? this).declare(name, value);
  }

  private holderOf(name: string): Scope | undefined {
    if (this.variables?.has(name)) return this;
    return this.isBoundary ? undefined : this.parent?.holderOf(name);
  }
}
