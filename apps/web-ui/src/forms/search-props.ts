import type { FocusEvent, KeyboardEvent } from 'react';
import { flushSync } from 'react-dom';
import type { Bound } from './binding.js';
import { meantBy } from './typed-choice.js';

interface SearchProps {
  searchable: true;
  onKeyDown: (event: KeyboardEvent<HTMLInputElement>) => void;
  onBlur: (event: FocusEvent<HTMLInputElement>) => void;
}

/** For a `Select` that is searched: Enter, or leaving it, takes the one option that the text means. */
export function searchProps<Choice extends string>(
  options: readonly { value: Choice; label: string }[],
  of: Bound<Choice>,
): SearchProps {
  const shown = options.find(({ value }) => value === of.value)?.label;
  const isTyped = (text: string): boolean => text.trim() !== '' && text !== shown;
  const meant = (text: string): (typeof options)[number] | undefined => {
    const [only, other] = isTyped(text) ? meantBy(text, options, ({ label }) => label) : [];
    return other ? undefined : only;
  };
  return {
    searchable: true,
    onBlur: ({ currentTarget }) => {
      const option = meant(currentTarget.value);
      if (option && option.value !== of.value) of.set(option.value);
    },
    onKeyDown: (event) => {
      const { key, currentTarget: input } = event;
      if ((key !== 'Enter' && key !== 'Tab') || !isTyped(input.value)) return;
      const list = document.getElementById(input.getAttribute('aria-controls') ?? '');
      if (key === 'Enter' && list?.querySelector('[data-combobox-selected]')) return;
      if (key === 'Enter') event.preventDefault();
      // Only a click on its option also closes the list.
      const label = meant(input.value)?.label;
      const rows = [...(list?.querySelectorAll<HTMLElement>('[role=option]') ?? [])];
      flushSync(() => rows.find(({ textContent }) => textContent === label)?.click());
    },
  };
}
