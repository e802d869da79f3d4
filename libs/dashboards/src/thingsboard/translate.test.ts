import { key, layout, open, openWidget, source, stock } from './testing/documents.js';

const card = stock('cards.value_card', { datasources: [source(key('flow'))] });
const device = (id) => ({ entityType: 'DEVICE', id });
const placesOf = ({ widgets }) => widgets.map(({ place: { x, y, w, h } }) => [x, y, w, h]);

describe('states', () => {
  test('the root is first, a shared widget is repeated, and one in no state is dropped', () => {
    const { states, widgets } = open({
      widgets: { a: card, unused: card },
      states: {
        detail: { name: '${entityName}', layouts: { main: layout({ a: [0, 0, 4, 2] }) } },
        home: {
          name: '{i18n:plant.all-pumps}',
          root: true,
          layouts: { main: layout({ a: [2, 1, 4, 2] }, { columns: 30, autoFillHeight: true }) },
        },
      },
    });
    expect(states).toEqual([
      { id: 'home', name: 'All pumps', columns: 30, rows: 'fill', keepsGaps: true },
      { id: 'detail', name: '${entityName}', columns: 24, rows: 'square', keepsGaps: true },
    ]);
    expect(widgets).toMatchObject([
      { id: 'a', state: 'home', place: { x: 2, y: 1, w: 4, h: 2 } },
      { id: 'a@detail', state: 'detail' },
    ]);
  });

  const arranged = (layouts) =>
    open({ widgets: { a: card, b: card, c: card }, states: { home: { layouts } } });

  test('neighbours at fractions still touch, and what overlaps moves down', () => {
    const main = layout({ a: [0, 0, 7.5, 3], b: [7.5, 0, 7.5, 3], c: [4, 1, 6, 2] });
    expect(placesOf(arranged({ main }))).toEqual([
      [0, 0, 8, 3],
      [8, 0, 7, 3],
      [4, 3, 6, 2],
    ]);
  });

  test('a right layout takes the right half', () => {
    const dashboard = arranged({
      main: layout({ a: [0, 0, 24, 4] }),
      right: layout({ b: [0, 0, 12, 2] }, { columns: 12 }),
    });
    expect(dashboard.states[0].columns).toBe(48);
    expect(placesOf(dashboard)).toEqual([
      [0, 0, 24, 4],
      [24, 0, 24, 4],
    ]);
  });

  test('phone settings are kept', () => {
    const main = layout({
      a: [0, 0, 4, 4, { mobileOrder: 2, mobileHeight: 3, desktopHide: true }],
    });
    expect(arranged({ main }).widgets[0].phone).toEqual({ order: 2, heightPx: 210, shown: 'only' });
  });

  test('an old list of widgets, with old type names and no states, opens', () => {
    const old = { bundleAlias: 'cards', typeAlias: 'simple_card', row: 1, sizeX: 5, sizeY: 3 };
    const { widgets, omitted } = open({
      widgets: [
        { ...old, id: 'a', isSystemType: true, col: 0 },
        { ...old, id: 'b', isSystemType: false, col: 5, config: card.config },
      ],
    });
    expect(widgets).toMatchObject([
      { id: 'a', type: 'value', place: { x: 0, y: 1, w: 5, h: 3 } },
      { type: 'unsupported', originalType: 'cards.simple_card', keys: [{ name: 'flow' }] },
    ]);
    expect(omitted).toEqual([expect.stringContaining('custom widget')]);
  });
});

describe('aliases', () => {
  const aliasOf = (filter) => open({ entityAliases: { x: { alias: 'X', filter } } }).aliases[0];
  const opened = { entityType: 'STATE_ENTITY' };

  test.each([
    [
      { type: 'stateEntity', resolveMultiple: false, defaultStateEntity: device('1') },
      { filter: { type: 'singleEntity', singleEntity: opened }, fallback: device('1') },
    ],
    [
      { type: 'relationsQuery', rootStateEntity: true, stateEntityParamName: 'site', maxLevel: 2 },
      { filter: { type: 'relationsQuery', rootEntity: opened, maxLevel: 2 }, parameter: 'site' },
    ],
    [
      { type: 'deviceType', deviceTypes: ['pump'], resolveMultiple: false },
      { filter: { type: 'deviceType', deviceTypes: ['pump'] }, single: true },
    ],
    [
      { type: 'entityGroup' },
      { filter: { type: 'entityList', entityType: 'DEVICE', entityList: [] } },
    ],
  ])('%j', (filter, alias) => expect(aliasOf(filter)).toEqual({ id: 'x', name: 'X', ...alias }));

  test('each device that is named directly has one', () => {
    const direct = (deviceId) => ({ type: 'device', deviceId, dataKeys: [key('flow')] });
    const { aliases, widgets } = open({
      entityAliases: {
        x: { alias: 'Well', filter: { type: 'singleEntity', singleEntity: device('1') } },
      },
      widgets: {
        a: stock('line_chart', { title: 'Flow', datasources: [direct('1'), direct('2')] }),
        b: stock('single_switch', { targetDevice: direct('2') }),
      },
    });
    expect(aliases.map(({ name }) => name)).toEqual(['Well', 'Device of “Flow”']);
    expect(aliases[1].filter.singleEntity).toEqual(device('2'));
    expect(widgets).toMatchObject([
      { alias: 'x', moreSources: [{ alias: aliases[1].id }] },
      { alias: aliases[1].id },
    ]);
  });

  test.each(['alarm_widgets.alarms_table', 'cards.entities_table'])(
    'without one, %s does not list everything',
    (type) => expect(openWidget(type, {}).alias).toBeDefined(),
  );
});

test('key filters lose the wrapping of their forms', () => {
  const above = { type: 'NUMERIC', operation: 'GREATER', value: { defaultValue: 5 } };
  const wrapped = (keyFilterPredicate) => ({ keyFilterPredicate, userInfo: { editable: false } });
  const either = { type: 'COMPLEX', operation: 'OR' };
  const about = { key: { type: 'TIME_SERIES', key: 'flow' }, valueType: 'NUMERIC' };
  const predicates = [wrapped(above), wrapped({ ...either, predicates: [wrapped(above)] })];
  const filters = { f: { filter: 'Fast', keyFilters: [{ ...about, predicates }] } };
  expect(open({ filters }).filters[0].keyFilters).toEqual([
    { ...about, predicate: above },
    { ...about, predicate: { ...either, predicates: [above] } },
  ]);
});

describe('time windows', () => {
  const quick = (quickInterval) => ({ history: { historyType: 2, quickInterval } });

  test.each([
    [{ realtime: { timewindowMs: 90_000 } }, '90s'],
    [{ selectedTab: 1, realtime: {}, history: { timewindowMs: 604_800_000 } }, '7d'],
    [{ history: { fixedTimewindow: { startTimeMs: 1, endTimeMs: 9 } } }, { from: 1, to: 9 }],
    [quick('DAY_BEFORE_YESTERDAY'), { unit: 'day', ago: 2 }],
    [quick('PREVIOUS_WEEK'), { unit: 'sundayWeek', ago: 1 }],
    [
      { realtime: { realtimeType: 1, quickInterval: 'CURRENT_WEEK_ISO_SO_FAR' } },
      { unit: 'week', ago: 0 },
    ],
  ])('%j', (timewindow, range) => expect(open({ timewindow }).range).toEqual(range));

  test('a widget follows the dashboard unless it says otherwise', () => {
    const timewindow = {
      realtime: { timewindowMs: 3_600_000, interval: 5000 },
      aggregation: { type: 'MAX' },
      timezone: 'Asia/Tokyo',
    };
    expect(openWidget('line_chart', { timewindow }).range).toBeUndefined();
    expect(openWidget('line_chart', { timewindow, useDashboardTimewindow: false })).toMatchObject({
      range: '1h',
      aggregation: 'MAX',
      intervalMs: 5000,
      omitted: [expect.stringContaining('Asia/Tokyo')],
    });
  });
});

test('actions lead where they led, and custom ones are reported once', () => {
  const custom = { name: 'Reboot', type: 'custom' };
  const { actions, omitted } = openWidget('cards.entities_table', {
    actions: {
      rowClick: [{ type: 'updateDashboardState', setEntityId: true, stateEntityParamName: 'p' }],
      actionCellButton: [custom, { name: 'Run', type: 'openURL', url: 'javascript:run()' }],
      headerButton: [custom, { name: 'All', type: 'openURL', url: '/entities/devices' }],
    },
  });
  expect(actions).toEqual([
    { on: 'click', label: '', opens: 'state', replaces: true, passesEntity: true, parameter: 'p' },
    { on: 'header', label: 'All', opens: 'url', url: '/devices' },
  ]);
  expect(omitted).toEqual([expect.stringContaining('Reboot'), expect.stringContaining('Run')]);
});

test.each([
  ['rgba(0, 0, 0, 0)', 'rgba(0, 0, 0, 0.87)', undefined, undefined],
  ['#000000', 'rgba(255, 254, 254, 0.87)', undefined, undefined],
  ['#ff5722', '#fff', undefined, undefined],
  ['#036', '#fff', '#036', '#fff'],
  ['#00336640', '#000', '#00336640', undefined],
])('of the colours %s and %s, %s and %s are kept', (backgroundColor, color, ...kept) => {
  const { background, textColor } = openWidget('cards.simple_card', { backgroundColor, color });
  expect([background, textColor]).toEqual(kept);
});

test.each([
  ['cards.simple_card', { showTitle: true, title: 'Inlet' }, 'Inlet', undefined],
  ['cards.simple_card', { title: 'New Simple card' }, 'Flow rate', undefined],
  ['label_value_card', { settings: { label: 'Outlet:' } }, 'Outlet', undefined],
  ['control_widgets.round_switch', { settings: { title: 'Valve' } }, 'Valve', undefined],
  ['line_chart', { title: 'Line chart' }, 'Flow rate', true],
  ['cards.html_card', { settings: { cardHtml: '<p>${x}</p><b>Hall 2</b>' } }, 'Hall 2', true],
])('%s with %j is titled %s', (type, config, ...expected) => {
  const datasources = [source(key('flow', { label: 'Flow rate' }))];
  const { title, hidesTitle } = openWidget(type, { showTitle: false, datasources, ...config });
  expect([title, hidesTitle]).toEqual(expected);
});

test('keys keep their units, and their functions if those are on and can run', () => {
  const body = 'return value * 2;';
  const { keys, omitted } = openWidget('cards.attributes_card', {
    datasources: [
      source(
        key('a', { units: { from: '°C', IMPERIAL: '°F' }, decimals: 99 }),
        key('b', { usePostProcessing: false, postFuncBody: body }),
        key('c', { usePostProcessing: true, postFuncBody: { body, modules: {} } }),
        key('d', { usePostProcessing: true, postFuncBody: { body, modules: { m: 'link' } } }),
      ),
      { type: 'function', dataKeys: [] },
    ],
  });
  expect(keys).toEqual([
    { name: 'a', unit: '°C', decimals: 15 },
    { name: 'b' },
    { name: 'c', transform: body },
    { name: 'd' },
  ]);
  expect(omitted.join()).toMatch(/not converted.*modules.*generates/);
});
