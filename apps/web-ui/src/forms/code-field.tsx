import { Input, Skeleton } from '@mantine/core';
import { lazy, type ReactNode, Suspense } from 'react';
import type { Bound } from './binding.js';
import type { Language } from './code-editor.js';
import { useRefusal } from './field-state.js';

const CodeEditor = lazy(() => import('./code-editor.js'));

interface Props {
  label: string;
  description?: ReactNode;
  language: Language;
  of: Bound<string>;
}

export function CodeField({ label, description, language, of }: Props): ReactNode {
  return (
    <Input.Wrapper
      label={label}
      description={description}
      error={useRefusal(of)}
      labelElement="div"
      inputWrapperOrder={['label', 'description', 'input', 'error']}
    >
      <Suspense fallback={<Skeleton h={96} />}>
        <CodeEditor label={label} language={language} value={of.value ?? ''} onChange={of.set} />
      </Suspense>
    </Input.Wrapper>
  );
}

/** The text itself, once it is known to be one JSON value. */
export function checkedJson(label: string, text: string): string {
  try {
    JSON.parse(text);
    return text;
  } catch (cause) {
    throw new Error(`${label} must be JSON: ${(cause as Error).message}`, { cause });
  }
}
