import { randomUUID } from 'node:crypto';
import { shownAttributes } from './shown-attributes.js';

const [one, two] = [randomUUID(), randomUUID()];
const attribute = (name) => ({ type: 'attribute', name });

test("a ThingsBoard dashboard shows its widgets' attribute keys, of the entities that it names", () => {
  const entityAliases = {
    single: { filter: { type: 'singleEntity', singleEntity: { entityType: 'DEVICE', id: one } } },
    list: { filter: { type: 'entityList', entityList: [one, two] } },
    search: { filter: { type: 'deviceType', deviceTypes: ['pump'] } },
  };
  const datasources = [
    { entityAliasId: 'single', dataKeys: [attribute('a'), { type: 'timeseries', name: 'series' }] },
    { entityAliasId: 'list', latestDataKeys: [attribute('b')] },
    { entityAliasId: 'search', dataKeys: [attribute('c')] },
    { entityAliasId: 'removed', dataKeys: [attribute('d')] },
  ];
  const control = {
    targetDevice: { type: 'device', deviceId: two },
    settings: {
      initialState: { action: 'GET_ATTRIBUTE', getAttribute: { key: 'e', scope: 'SHARED_SCOPE' } },
      disabledState: { action: 'DO_NOTHING', getAttribute: { key: 'unused' } },
    },
  };
  const widgets = { table: { config: { datasources } }, control: { config: control } };
  expect(shownAttributes({ widgets, entityAliases })).toEqual([
    { key: 'a', entityId: one },
    { key: 'b', entityId: one },
    { key: 'b', entityId: two },
    { key: 'c' },
    { key: 'e', scope: 'SHARED_SCOPE', entityId: two },
  ]);
});

test.each([
  null,
  { widgets: 'text' },
  { widgets: [null, { config: { dataKeys: [attribute(1), attribute('\0')] } }] },
  { format: 'thornbill/1', widgets: [{ type: 'switch', keys: ['a'] }] },
  { format: 'thornbill/1', widgets: [{ type: 'value', entity: { id: one }, keys: ['a'] }] },
])('%j shows none', (configuration) => expect(shownAttributes(configuration)).toEqual([]));
