import { useComputedColorScheme } from '@mantine/core';
import { createContext, use } from 'react';
import type { Scheme } from './colors.js';

/** Set inside a part of the page that has a background of its own. */
export const SchemeContext = createContext<Scheme | undefined>(undefined);

export function useScheme(): Scheme {
  const ofPage = useComputedColorScheme('light', { getInitialValueInEffect: false });
  return use(SchemeContext) ?? ofPage;
}
