import { Alert, Button, Group } from '@mantine/core';
import { GitMerge } from 'lucide-react';
import type { ReactNode } from 'react';
import { type Path, placeOf } from '../api/field-problems.js';
import { ApiError } from '../api/request.js';

/** Whether a save was refused because somebody else had saved first. */
export function isConflict(error: unknown): boolean {
  return error instanceof ApiError && error.status === 409;
}

interface Props {
  /** What both changed, as `mergeEdits` gives it. Without it, a save replaces all of their version. */
  clashes?: readonly Path[] | undefined;
  saveMine: () => void;
  takeTheirs: () => void;
}

function consequenceOf(clashes: Props['clashes']): string {
  if (!clashes) return 'Saving yours replaces their version.';
  if (clashes.length === 0)
    return 'You changed different things, so saving yours keeps theirs too.';
  const places = clashes.map(placeOf).join(', ');
  return `You both changed: ${places}. Saving yours replaces theirs there, and keeps the rest.`;
}

/** The two ways on from a conflict. */
export function Conflict({ clashes, saveMine, takeTheirs }: Props): ReactNode {
  return (
    <Alert color="yellow" icon={<GitMerge size={18} />} p="sm" className="wrap">
      This was changed by someone else while you were editing. {consequenceOf(clashes)}
      <Group gap="xs" mt="xs">
        <Button size="xs" onClick={saveMine}>
          Save my changes
        </Button>
        <Button size="xs" variant="default" onClick={takeTheirs}>
          Discard mine
        </Button>
      </Group>
    </Alert>
  );
}
