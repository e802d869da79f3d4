// What passes between a form and its fields, beside the value.
import { createContext, type RefObject, use, useLayoutEffect, useRef, useState } from 'react';
import { type FieldProblem, type Path, problemAt } from '../api/field-problems.js';

interface FormState {
  readonly problems: readonly FieldProblem[];
  /** A field shows this problem, until it calls the result. */
  readonly claim: (problem: FieldProblem) => () => void;
  /** The form is not sent before this has settled. */
  readonly waitFor: (work: Promise<void>) => void;
}

export const FormContext = createContext<FormState | null>(null);

/** What the server had against this field's value, until the value changes. */
export function useRefusal(of: { value: unknown; path?: Path | undefined }): string | undefined {
  const { problems = [], claim } = use(FormContext) ?? {};
  const problem = problemAt(problems, of.path);
  useLayoutEffect(() => problem && claim?.(problem), [problem, claim]);

  const value = problem && JSON.stringify(of.value);
  const [refused, setRefused] = useState({ problem, value });
  if (refused.problem !== problem) setRefused({ problem, value });
  return refused.value === value ? problem?.message : undefined;
}

/** For an input whose text cannot be saved. The browser then does not send its form. */
export function useValidity(problem: string | undefined): RefObject<HTMLInputElement | null> {
  const input = useRef<HTMLInputElement>(null);
  useLayoutEffect(() => input.current?.setCustomValidity(problem ?? ''), [problem]);
  return input;
}
