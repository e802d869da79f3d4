import { useState } from 'react';
import { api } from '../api/client.js';
import type { RuleChain } from '../api/entities.js';
import {
  type Graph,
  INPUT,
  labelsOf,
  type Metadata,
  nameOf,
  selecting,
  toGraph,
  toMetadata,
} from './graph.js';
import { withProblems } from './problems.js';

const UNDO_STEPS = 100;

interface State {
  readonly graph: Graph;
  readonly past: readonly Graph[];
  readonly future: readonly Graph[];
  /** What the last step changed. Typing in one place is one step. */
  readonly subject?: string | undefined;
  /** The stored chain that the edits began with. */
  readonly basis: { readonly text: string; readonly version: number };
}

export interface ChainDraft {
  readonly graph: Graph;
  readonly isChanged: boolean;
  /** A step that can be undone. */
  readonly edit: (change: (graph: Graph) => Graph, subject?: string) => void;
  /** What is no step of its own: a selection, a measurement, a drag under way. */
  readonly adjust: (change: (graph: Graph) => Graph) => void;
  readonly undo: (() => void) | undefined;
  readonly redo: (() => void) | undefined;
  /** With `overwrite`, also over what somebody else has saved meanwhile. */
  readonly save: (overwrite: boolean) => Promise<Metadata>;
  readonly discard: () => void;
}

/** For comparing. The server keeps connections in an order of its own. */
function textOf(graph: Graph): string {
  const { connections, ...rest } = toMetadata(graph);
  return JSON.stringify([rest, connections?.map((each) => JSON.stringify(each)).sort()]);
}

function stateOf(stored: Metadata, selected: string | null): State {
  const graph = selecting(toGraph(stored), selected);
  return {
    graph,
    past: [],
    future: [],
    basis: { text: textOf(graph), version: stored.version ?? 0 },
  };
}

export function useChainDraft(
  chain: RuleChain,
  stored: Metadata,
  firstSelected: string | null,
): ChainDraft {
  const [state, setState] = useState(() => stateOf(stored, firstSelected));
  const { graph, past, future, basis } = state;
  const isChanged = textOf(graph) !== basis.text;

  // A rename raises the version too. Only a change of the nodes by somebody else conflicts with these edits.
  if ((stored.version ?? 0) > basis.version) {
    const newer = stateOf(stored, graph.nodes.find(({ selected }) => selected)?.id ?? null);
    if (newer.basis.text === basis.text) setState({ ...state, basis: newer.basis });
    else if (!isChanged) setState(newer);
  }

  async function save(overwrite: boolean): Promise<Metadata> {
    const unlabelled = graph.links.find(
      (link) => link.source !== INPUT && labelsOf(link).length === 0,
    );
    if (unlabelled)
      throw new Error(
        `A link from “${nameOf(graph.nodes.find(({ id }) => id === unlabelled.source))}” needs a label.`,
      );
    const saved = await api.post(
      '/api/ruleChain/metadata',
      {},
      { ...toMetadata(graph), ruleChainId: chain.id, version: overwrite ? null : basis.version },
    );
    const answers = new Map(
      graph.nodes
        .filter(({ data }) => data.rule)
        .map(({ id, data }, index) => [id, { sent: data.rule, answer: saved.nodes?.[index] }]),
    );
    // What was edited while the call was under way stays, with the id that its node now has.
    const answered = ({ nodes, links }: Graph): Graph => ({
      links,
      nodes: nodes.map((node) => {
        const { sent, answer } = answers.get(node.id) ?? {};
        const { rule } = node.data;
        return rule && answer
          ? { ...node, data: { rule: rule === sent ? answer : { ...rule, id: answer.id } } }
          : node;
      }),
    });
    setState((now) => ({
      graph: answered(now.graph),
      past: [],
      future: [],
      basis: { text: textOf(answered(graph)), version: saved.version ?? 0 },
    }));
    return saved;
  }

  const [previous, next] = [past.at(-1), future.at(-1)];
  return {
    graph: stored.version === basis.version ? withProblems(graph, stored) : graph,
    isChanged,
    save,
    discard: () => setState(stateOf(stored, null)),
    adjust: (change) => setState((now) => ({ ...now, graph: change(now.graph) })),
    edit: (change, subject) =>
      setState((now) => ({
        ...now,
        subject,
        graph: change(now.graph),
        future: [],
        past:
          subject && subject === now.subject
            ? now.past
            : [...now.past, now.graph].slice(-UNDO_STEPS),
      })),
    undo:
      previous &&
      (() =>
        setState({ basis, graph: previous, past: past.slice(0, -1), future: [...future, graph] })),
    redo:
      next &&
      (() => setState({ basis, graph: next, past: [...past, graph], future: future.slice(0, -1) })),
  };
}
