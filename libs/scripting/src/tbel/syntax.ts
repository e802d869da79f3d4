/** The tree that tbel.peggy builds. */
export type Expression =
  | { readonly kind: 'constant'; readonly value: string | boolean | null }
  | { readonly kind: 'number'; readonly text: string }
  | { readonly kind: 'empty' }
  | { readonly kind: 'name' | 'isdef'; readonly name: string }
  | { readonly kind: 'list'; readonly elements: readonly Expression[] }
  | { readonly kind: 'map'; readonly entries: readonly (readonly [Expression, Expression])[] }
  | {
      readonly kind: 'array';
      readonly type: string;
      readonly elements?: readonly Expression[];
      readonly length?: Expression;
    }
  | { readonly kind: 'call'; readonly name: string; readonly args: readonly Expression[] }
  | Member
  | { readonly kind: 'index'; readonly subject: Expression; readonly key: Expression }
  | { readonly kind: 'unary'; readonly operator: string; readonly operand: Expression }
  | { readonly kind: 'cast'; readonly type: string; readonly operand: Expression }
  | Operations
  | Binary
  | {
      readonly kind: 'ternary';
      readonly test: Expression;
      readonly then: Expression;
      readonly otherwise: Expression;
    }
  | Assignment;

export interface Member {
  readonly kind: 'member';
  readonly subject: Expression;
  readonly name: string;
  /** Null for a property. */
  readonly args: readonly Expression[] | null;
  /** `.?name`: if this is null, so is the rest of the path. */
  readonly guards: boolean;
}

export interface Operations {
  readonly kind: 'operations';
  readonly first: Expression;
  readonly rest: readonly (readonly [operator: string, operand: Expression])[];
}

export interface Binary {
  readonly kind: 'binary';
  readonly operator: string;
  readonly left: Expression;
  readonly right: Expression;
}

export interface Assignment {
  readonly kind: 'assign';
  readonly target: Expression;
  /** Empty for a plain `=`. */
  readonly operator: string;
  readonly value: Expression;
  readonly givesOld?: boolean;
}

export type Block = readonly Statement[];

export type Statement =
  | { readonly kind: 'expression'; readonly value: Expression }
  | { readonly kind: 'declare'; readonly name: string; readonly value: Expression | null }
  | { readonly kind: 'return'; readonly value: Expression | null }
  | { readonly kind: 'break' }
  | {
      readonly kind: 'if';
      readonly test: Expression;
      readonly then: Block;
      readonly otherwise: Block;
    }
  | {
      readonly kind: 'each';
      readonly name: string;
      readonly source: Expression;
      readonly body: Block;
    }
  | Loop
  | Switch
  | {
      readonly kind: 'function';
      readonly name: string;
      readonly parameters: readonly string[];
      readonly body: Block;
    };

export interface Loop {
  readonly kind: 'loop';
  readonly first?: Statement | null;
  readonly test: Expression | null;
  readonly step?: Expression | null;
  readonly testsLast?: boolean;
  readonly body: Block;
}

export interface Switch {
  readonly kind: 'switch';
  readonly subject: Expression;
  readonly cases: readonly { readonly value: Expression | null; readonly body: Block }[];
}
