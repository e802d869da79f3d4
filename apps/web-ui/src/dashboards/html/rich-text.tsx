import type { ReactNode } from 'react';
import { deferred } from '../../ui/deferred.js';
import type { ConfinedProps } from './confined.js';
import { hasMarkup, unshield } from './shield.js';

const Confined = deferred(() => import('./confined.js'));

/** An owner's text, in which a device's is shielded. Only markup loads the sanitiser. */
export function RichText(props: ConfinedProps): ReactNode {
  if (!props.markup && !hasMarkup(props.text)) return unshield(props.text);
  return <Confined {...props} />;
}
