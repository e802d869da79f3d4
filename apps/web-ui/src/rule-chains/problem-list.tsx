import { Alert, Anchor } from '@mantine/core';
import { TriangleAlert } from 'lucide-react';
import type { ReactNode } from 'react';
import { selecting } from './graph.js';
import type { ChainDraft } from './use-chain.js';

const SHOWN_NODES = 3;

/** Of the chain as it is stored. A marked node may lie outside the view, so its name leads there. */
export function ProblemList({
  draft: { graph, adjust },
  ofChain,
}: {
  draft: ChainDraft;
  ofChain: string | null | undefined;
}): ReactNode {
  const marked = graph.nodes.filter(({ data }) => data.rule?.problem);
  if (!ofChain && marked.length === 0) return null;
  return (
    <Alert
      color="red"
      icon={<TriangleAlert size={18} />}
      p="sm"
      flex="none"
      className="wrap"
      aria-label="Problems"
    >
      {ofChain && <div>{ofChain}</div>}
      {marked.slice(0, SHOWN_NODES).map(({ id, data: { rule } }) => (
        <div key={id}>
          <Anchor
            component="button"
            inherit
            fw={600}
            onClick={() => adjust((now) => selecting(now, id))}
          >
            {rule?.name}
          </Anchor>
          : {rule?.problem}
        </div>
      ))}
      {marked.length > SHOWN_NODES && <div>and {marked.length - SHOWN_NODES} more</div>}
    </Alert>
  );
}
