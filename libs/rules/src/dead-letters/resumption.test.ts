import { resumptionOf } from './resumption.js';

/** A chain of the nodes that its links name. A link is `from to`, under Success. */
function chainsOf(...links: string[]) {
  const pairs = links.map((link) => link.split(' '));
  const chain = {
    id: 'chain',
    nodes: pairs.flat().map((id) => ({ id })),
    links: pairs.map(([from, to]) => ({ from, to, label: 'Success' })),
  };
  return new Map([['chain', chain]]);
}

const from = (ruleNodeId, ...siblingIds) => ({
  cameFrom: { ruleNodeId, labels: ['success'], siblingIds },
});

function placeOf(fields, chains) {
  const resumption = resumptionOf({ ruleChainId: 'chain', ruleNodeId: 'bad', ...fields }, chains);
  return (
    resumption.messages?.map(({ ruleNodeId = 'first node' }) => ruleNodeId).join() ??
    resumption.kind
  );
}

test.each([
  ['its node is still there', from('script'), ['script bad'], 'bad'],
  ['its node is replaced', from('script'), ['script new'], 'new'],
  ['its node is replaced by two', from('script'), ['script new', 'script other'], 'new,other'],
  ['a node is put before its own', from('script'), ['script mend', 'mend bad'], 'mend'],
  ['a branch is added beside its node', from('script'), ['script bad', 'script new'], 'bad'],
  [
    'its node is replaced beside one that succeeded',
    from('script', 'ok'),
    ['script ok', 'script new'],
    'new',
  ],
  ['both are replaced', from('script', 'ok'), ['script ok2', 'script new'], 'keep'],
  ['its node is removed', from('script', 'ok'), ['script ok'], 'keep'],
  ['the node before is replaced too', from('script'), ['script2 new'], 'keep'],
  ['only the node before is replaced', from('script'), ['script2 bad'], 'bad'],
  ['it failed at the first node, which is replaced', from(undefined), ['new next'], 'first node'],
  ['it does not say where it came from, and its node is gone', {}, ['script new'], 'keep'],
])('where %s', (_, fields, links, expected) => {
  expect(placeOf(fields, chainsOf(...links))).toBe(expected);
});

test.each([
  ['no node changed it', from('filter'), 'restart'],
  ['it never entered it', { ruleNodeId: undefined }, 'restart'],
  ['a node changed it', { ...from('script'), isAltered: true }, 'keep'],
  ['it does not say whether a node changed it', {}, 'keep'],
  [
    'another chain called it',
    { ruleNodeId: undefined, callers: [{ ruleChainId: 'chain', ruleNodeId: 'call' }] },
    'call',
  ],
])('where its chain is gone and %s', (_, fields, expected) => {
  expect(placeOf({ ruleChainId: 'gone', ...fields }, chainsOf('script call'))).toBe(expected);
});
