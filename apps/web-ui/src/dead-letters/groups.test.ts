import { NULL_ID } from '../api/entities.js';
import { selectable } from './groups.js';

test("a group's count is that of the letters which its filter takes", () => {
  const group = (ruleChainId, ruleNodeId, count) => ({
    ruleChainId,
    ruleNodeId,
    cause: 'No',
    count,
    lastTime: count,
  });
  expect(
    selectable([group('a', null, 1), group('a', 'node', 2), group('b', null, 4)]),
  ).toMatchObject([
    { filter: { cause: 'No', ruleNodeId: NULL_ID }, count: 5, lastTime: 4 },
    { filter: { cause: 'No', ruleNodeId: 'node' }, count: 2 },
  ]);
});
