import { fieldOf, namedTypeOf, noteOnChanges } from './wording.js';

test.each([
  ['ADDED', { entity: { id: { entityType: 'ALARM' } } }, 'ALARM'],
  ['DELETED', { entityType: 'API_KEY' }, 'API_KEY'],
  ['ALARM_DELETE', {}, 'ALARM'],
  ['CREDENTIALS_UPDATED', null, 'DEVICE'],
])('%s with %j names a %s', (actionType, actionData, type) => {
  expect(namedTypeOf({ actionType, actionData, entityId: { entityType: 'DEVICE' } })).toBe(type);
});

test('differences that are missing are not said to be none', () => {
  expect(noteOnChanges({ changes: [] })).toBe('No differences were recorded.');
  expect(noteOnChanges({ changesTruncated: true })).toContain('too large');
  expect(noteOnChanges({ truncated: true })).toContain('too large');
  expect(noteOnChanges({})).toBeUndefined();
});

test("a node's name is shown as it was typed", () => {
  expect(fieldOf({ path: ['nodes', 'to_ERP', 'queueName'] })).toBe('Nodes › to_ERP › Queue name');
  expect(fieldOf({ path: ['nodes', '7'] })).toBe('Nodes › 7');
  expect(fieldOf({ path: ['additionalInfo', 'tags', '0'] })).toBe('Tags › 1');
});
