// A message fails when it comes to one "rule chain" node twice. Chains may still call each other, as
// long as something turns the message aside, so only a circle that nothing can leave is reported.
import { DEVICE_PROFILE_NODE, type Uuid } from '@thornbill/model';
import { fixedCallOf } from './chain-calls.js';
import type { NodeType } from './node-types.js';
import type { RuleChainDefinition, RuleNodeDefinition } from './rule-chain.js';

/** What these send on is a message of their own, which has been through no call. */
const STARTS_ANEW = /\.(TbMsgCountNode|TbMsgDeduplicationNode|TbMsgGeneratorNode)$/;
const KEEPS_MESSAGE =
  /\.(TbLogNode|TbMsg(Timeseries|Attributes|Delay)Node|TbDeviceProfileNode|TbTransformAndModelFilterMsgNode|TbAckNode|TbCheckpointNode)$/;

type Link = RuleChainDefinition['links'][number];

interface Step {
  readonly node: RuleNodeDefinition;
  readonly chainId: Uuid;
  readonly links: Link[];
}

/** The chain's nodes whose call comes back to them. */
export function circularCalls(
  chainId: Uuid,
  chains: readonly RuleChainDefinition[],
  nodeTypes: readonly NodeType[],
): Set<Uuid> {
  const types = new Map(nodeTypes.map((each) => [each.type, each]));
  const firstIds = new Map(chains.map(({ id, firstNodeId }) => [id, firstNodeId]));
  const steps = new Map<Uuid | undefined, Step>();
  for (const { id, nodes, links } of chains) {
    for (const node of nodes) steps.set(node.id, { node, chainId: id, links: [] });
    for (const link of links) steps.get(link.from)?.links.push(link);
  }

  const takenByAll = ({ node: { type }, links }: Step): Link[] => {
    const labelled = (wanted: string): Link[] =>
      links.filter(({ label }) => label.toLowerCase() === wanted);
    const hasOneWay =
      type === DEVICE_PROFILE_NODE || types.get(type)?.labels.join() === 'Success,Failure';
    const goesOn = hasOneWay && !STARTS_ANEW.test(type) && labelled('failure').length === 0;
    return goesOn ? labelled('success') : [];
  };
  // An unchanged message passes this chain's filters as it did the first time.
  const takenUnchanged = (step: Step): Link[] => {
    if (step.chainId === chainId && types.get(step.node.type)?.category === 'FILTER')
      return step.links;
    return KEEPS_MESSAGE.test(step.node.type) ? takenByAll(step) : [];
  };
  const reachedFrom = (start: Uuid, taken: (step: Step) => Link[]): Set<Uuid | undefined> => {
    const reached = new Set([firstIds.get(start)]);
    for (const id of reached) {
      const step = steps.get(id);
      if (step === undefined) continue;
      const called = fixedCallOf(step.node);
      if (called !== undefined) reached.add(firstIds.get(called));
      for (const { to } of taken(step)) reached.add(to);
    }
    return reached;
  };

  const own = chains.find(({ id }) => id === chainId)?.nodes ?? [];
  const circular = new Set<Uuid>();
  for (const called of new Set(own.flatMap((node) => fixedCallOf(node) ?? []))) {
    const ways = [takenByAll, takenUnchanged].map((taken) => reachedFrom(called, taken));
    for (const node of own)
      if (fixedCallOf(node) === called && ways.some((way) => way.has(node.id)))
        circular.add(node.id);
  }
  return circular;
}
