import { Tabs, Title } from '@mantine/core';
import { Copy, Trash2, X } from 'lucide-react';
import { type ReactNode, useEffect, useEffectEvent, useState } from 'react';
import { Binding } from '../forms/index.js';
import { useUser } from '../shell/user.js';
import { humanize, IconButton, useUrlState } from '../ui/index.js';
import { useTypeOf } from './catalogue.js';
import {
  type GraphNode,
  INPUT,
  nameOf,
  type RuleNode,
  selecting,
  withNode,
  without,
  withRule,
} from './graph.js';
import { LinkFields, OutgoingLinks } from './links.js';
import { NodeEvents } from './node-events.js';
import { NodeSettings } from './node-settings.js';
import { TypeIcon } from './shapes.js';
import type { ChainDraft } from './use-chain.js';

/** Shows the selected node or link. Each change goes straight into the draft. */
export function Inspector({ draft }: { draft: ChainDraft }): ReactNode {
  const { graph, edit, adjust } = draft;
  const { canManage } = useUser();
  const typeOf = useTypeOf();
  const [, change] = useUrlState();
  const [nodes, links] = [
    graph.nodes.filter(({ selected }) => selected),
    graph.links.filter(({ selected }) => selected),
  ];
  const [node, link] = nodes.length + links.length === 1 ? [nodes[0], links[0]] : [];
  const rule = node?.data.rule;

  const remember = useEffectEvent((id: string | null) => change({ node: id }));
  useEffect(() => remember(rule?.id?.id ?? null), [rule?.id?.id]);

  const id = node?.id ?? link?.id;
  if (id === undefined) return null;
  const title = rule ? humanize(typeOf(rule)?.name ?? 'unknown type') : node ? 'Input' : 'Link';
  const duplicate = ({ id: _, problem, ...copy }: RuleNode, { position }: GraphNode): void =>
    edit((now) => withNode(now, copy, position));
  const nameAt = (end: string): string => nameOf(graph.nodes.find((each) => each.id === end));
  return (
    <aside key={id} className="inspector nokey" aria-label="Inspector">
      <header>
        {rule && <TypeIcon type={typeOf(rule)} />}
        <Title order={2}>{title}</Title>
        {canManage && node && rule && (
          <IconButton icon={Copy} label="Duplicate" onClick={() => duplicate(rule, node)} />
        )}
        {canManage && id !== INPUT && (
          <IconButton
            icon={Trash2}
            label="Remove"
            onClick={() => edit((now) => without(now, [id]))}
          />
        )}
        <IconButton icon={X} label="Close" onClick={() => adjust((now) => selecting(now, null))} />
      </header>
      {node && rule ? (
        <NodeTabs draft={draft} node={node} rule={rule} />
      ) : (
        <div className="inspector-body">
          <fieldset className="plain-fieldset" disabled={!canManage}>
            {node && <OutgoingLinks draft={draft} node={node} />}
            {link && (
              <span className="wrap">
                From <b>{nameAt(link.source)}</b> to <b>{nameAt(link.target)}</b>
              </span>
            )}
            {link && link.source !== INPUT && (
              <LinkFields draft={draft} link={link} label="Labels" />
            )}
          </fieldset>
        </div>
      )}
    </aside>
  );
}

function NodeTabs({
  draft,
  node,
  rule,
}: {
  draft: ChainDraft;
  node: GraphNode;
  rule: RuleNode;
}): ReactNode {
  const { canManage } = useUser();
  const [tab, setTab] = useState<string | null>('settings');
  const form = new Binding(rule, (changed) =>
    draft.edit((now) => withRule(now, node.id, changed), node.id),
  );
  return (
    <Tabs value={tab} onChange={setTab} className="inspector-tabs">
      <Tabs.List>
        <Tabs.Tab value="settings">Settings</Tabs.Tab>
        <Tabs.Tab value="links">Links</Tabs.Tab>
        <Tabs.Tab value="events">Events</Tabs.Tab>
      </Tabs.List>
      <Tabs.Panel value={tab ?? ''} key={tab} className="inspector-body">
        {tab === 'events' ? (
          <NodeEvents of={form} />
        ) : (
          <fieldset className="plain-fieldset" disabled={!canManage}>
            {tab === 'links' ? (
              <OutgoingLinks draft={draft} node={node} />
            ) : (
              <NodeSettings of={form} />
            )}
          </fieldset>
        )}
      </Tabs.Panel>
    </Tabs>
  );
}
