import { Select } from '@mantine/core';
import { X } from 'lucide-react';
import type { ReactNode } from 'react';
import { useApi } from '../api/queries.js';
import { ChoicesField, TagsField } from '../forms/index.js';
import { IconButton } from '../ui/index.js';
import { definitionOf, useTypeOf } from './catalogue.js';
import {
  type GraphNode,
  INPUT,
  labelsOf,
  type Link,
  nameOf,
  withLabels,
  withLink,
  without,
} from './graph.js';
import type { ChainDraft } from './use-chain.js';

export function LinkFields({
  draft: { graph, edit },
  link,
  label,
}: {
  draft: ChainDraft;
  link: Link;
  label: string;
}): ReactNode {
  const rule = graph.nodes.find(({ id }) => id === link.source)?.data.rule;
  const {
    relationTypes = [],
    customRelations = true,
    ruleChainNode,
  } = definitionOf(useTypeOf()(rule)) ?? {};
  const { ruleChainId } = Object(rule?.configuration) as { ruleChainId?: string | null };
  const outputs =
    useApi(
      '/api/ruleChain/{ruleChainId}/output/labels',
      { ruleChainId: ruleChainId ?? '' },
      { enabled: Boolean(ruleChainNode && ruleChainId) },
    ).data ?? [];
  const field = {
    label,
    of: {
      value: labelsOf(link),
      set: (labels: string[]) => edit((now) => withLabels(now, link.id, labels)),
    },
  };
  return customRelations ? (
    <TagsField {...field} suggestions={[...outputs, ...relationTypes]} />
  ) : (
    <ChoicesField
      {...field}
      choices={Object.fromEntries(
        [...relationTypes, ...labelsOf(link)].map((each) => [each, each]),
      )}
    />
  );
}

/** What dragging between nodes does, for the keyboard and for phones. */
export function OutgoingLinks({ draft, node }: { draft: ChainDraft; node: GraphNode }): ReactNode {
  const { graph, edit } = draft;
  const typeOf = useTypeOf();
  const definition = definitionOf(typeOf(node.data.rule));
  const links = graph.links.filter(({ source }) => source === node.id);
  const isInput = node.id === INPUT;
  const targets = graph.nodes.filter(
    ({ id, data: { rule } }) =>
      rule &&
      id !== node.id &&
      definitionOf(typeOf(rule))?.inEnabled !== false &&
      (isInput || !links.some(({ target }) => target === id)),
  );
  if (definition?.outEnabled === false)
    return <span className="faint">Messages end at this node.</span>;
  return (
    <>
      {!isInput &&
        links.map((link) => (
          <div key={link.id} className="list-item">
            <div className="list-item-fields">
              <LinkFields
                draft={draft}
                link={link}
                label={`To ${nameOf(graph.nodes.find(({ id }) => id === link.target))}`}
              />
            </div>
            <IconButton
              icon={X}
              label="Remove link"
              onClick={() => edit((now) => without(now, [link.id]))}
            />
          </div>
        ))}
      <Select
        key={links.length}
        label={isInput ? 'First node' : 'Add a link to'}
        description={
          isInput
            ? 'Every message that enters the chain goes there.'
            : 'Or drag from the dot on this node’s right to another node.'
        }
        placeholder="Choose a node"
        searchable
        limit={100}
        data={targets.map((each) => ({ value: each.id, label: nameOf(each) }))}
        value={isInput ? (links[0]?.target ?? null) : null}
        onChange={(target) =>
          target && edit((now) => withLink(now, node.id, target, definition?.relationTypes ?? []))
        }
      />
    </>
  );
}
