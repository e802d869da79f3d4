import { useState } from 'react';
import type { Path } from '../api/field-problems.js';

/** What a field needs: a value to show, and where to put a new one. */
export interface Bound<Value> {
  readonly value: Value | null | undefined;
  readonly set: (value: Value) => void;
  /** Its place in the form's value, by which a refusal finds it. */
  readonly path?: Path | undefined;
}

type Present<Value> = NonNullable<Value>;

/** A place in a form's value. Setting it copies the objects around it, and keeps their other members. */
export class Binding<Value> {
  constructor(
    readonly value: Value,
    readonly set: (value: Value) => void,
    readonly path: Path = [],
  ) {}

  at<Key extends keyof Present<Value>>(key: Key): Binding<Present<Value>[Key]> {
    const whole = this.value as Present<Value> | null | undefined;
    return new Binding(
      whole?.[key] as Present<Value>[Key],
      (member) => this.set({ ...whole, [key]: member } as Value),
      [...this.path, key as string | number],
    );
  }

  /** One item of a list. */
  item<Item>(this: Binding<Item[]>, index: number): Binding<Item> {
    const items = this.value;
    return new Binding(items[index] as Item, (item) => this.set(items.with(index, item)), [
      ...this.path,
      index,
    ]);
  }

  patch(members: Partial<Present<Value>>): void {
    this.set({ ...this.value, ...members });
  }

  /** Shows the fallback for as long as there is no value. */
  or(fallback: Present<Value>): Binding<Present<Value>> {
    return new Binding(this.value ?? fallback, this.set, this.path);
  }

  /** For a part of a document that the API leaves open. */
  as<Known>(): Binding<Known> {
    return this as unknown as Binding<Known>;
  }
}

export function useBinding<Value>(initial: Value | (() => Value)): Binding<Value> {
  const [value, set] = useState(initial);
  return new Binding(value, set);
}

/**
 * Edits a value in another form, such as JSON as text. What was typed stays on screen until the
 * value changes from outside. `read` gives undefined for what is not a value yet.
 */
export function useSpelling<Value, Typed>(
  of: Bound<Value>,
  write: (value: Value | null | undefined) => Typed,
  read: (typed: Typed) => Value | undefined,
): Binding<Typed> {
  const [last, setLast] = useState<{ typed: Typed; value: unknown }>();
  const isCurrent = last !== undefined && JSON.stringify(last.value) === JSON.stringify(of.value);
  return new Binding(
    isCurrent ? last.typed : write(of.value),
    (typed) => {
      const value = read(typed);
      setLast({ typed, value: value === undefined ? of.value : value });
      if (value !== undefined) of.set(value);
    },
    of.path,
  );
}
