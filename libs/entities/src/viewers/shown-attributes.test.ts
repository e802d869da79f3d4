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
    { entityAliasId: 'list', dataKeys: [attribute('b')] },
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
  const widgets = {
    table: { typeFullFqn: 'system.cards.entities_table', config: { datasources } },
    control: { typeFullFqn: 'system.single_switch', config: control },
  };
  expect(shownAttributes({ widgets, entityAliases })).toEqual([
    { key: 'a', entityId: one },
    { key: 'b', entityId: one },
    { key: 'b', entityId: two },
    { key: 'c' },
    { key: 'e', scope: 'SHARED_SCOPE', entityId: two },
  ]);
});

test('our own shows the attribute keys of each source, and not those of a widget that it leaves out', () => {
  const entity = { entityType: 'DEVICE', id: one };
  const aliases = [
    {
      id: 'opened',
      name: '',
      filter: { type: 'singleEntity', singleEntity: { entityType: 'STATE_ENTITY' } },
    },
  ];
  const moreSources = [{ alias: 'opened', keys: [{ name: 'b', type: 'server' }] }];
  const widgets = [
    { type: 'line', entity, keys: ['series', attribute('a')], moreSources },
    { type: 'slider', entity, keys: ['c'] },
    { type: 'value', entity, keys: [attribute('malformed')], decimals: 'two' },
  ];
  const original = {
    widgets: {
      gone: {
        config: { datasources: [{ type: 'device', deviceId: one, dataKeys: [attribute('d')] }] },
      },
    },
  };
  expect(shownAttributes({ format: 'thornbill/1', aliases, widgets, original })).toEqual([
    { key: 'a', entityId: one },
    { key: 'b', scope: 'SERVER_SCOPE' },
    { key: 'c', entityId: one },
  ]);
});

test.each([
  null,
  { widgets: 'text' },
  { widgets: [null, { config: { dataKeys: [attribute(1), attribute('\0')] } }] },
  { format: 'thornbill/1', widgets: [{ type: 'switch', keys: ['a'] }] },
  {
    format: 'thornbill/1',
    widgets: [{ type: 'value', entity: { entityType: 'DEVICE', id: one }, keys: ['a'] }],
  },
])('%j shows none', (configuration) => expect(shownAttributes(configuration)).toEqual([]));
