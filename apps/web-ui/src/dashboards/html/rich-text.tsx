import { lazy, type ReactNode, Suspense } from 'react';
import type { ConfinedProps } from './confined.js';
import { hasMarkup, unshield } from './shield.js';

const Confined = lazy(() => import('./confined.js'));

/** An owner's text, in which a device's is shielded. Only markup loads the sanitiser. */
export function RichText(props: ConfinedProps): ReactNode {
  if (!props.markup && !hasMarkup(props.text)) return unshield(props.text);
  return (
    <Suspense>
      <Confined {...props} />
    </Suspense>
  );
}
