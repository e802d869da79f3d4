import { key, openWidget, source } from '../testing/documents.js';

const datasources = [source(key('flow'))];
const run = (body, parameter, value) => new Function(parameter, body)(value);

test.each([
  ['simple_humidity_chart_card_with_background', { type: 'value', trend: true }],
  ['indoor_horizontal_co2_card', { type: 'value' }],
  ['soil_moisture_progress_bar', { type: 'gauge', shape: 'horizontal' }],
  ['temperature_range_chart', { type: 'line' }],
  ['charts.timeseries_bars_flot', { type: 'bar' }],
  ['charts.doughnut_chart_js', { type: 'pie', ring: true }],
  ['horizontal_oval_tank', { type: 'level', shape: 'tank' }],
  ['maps.route_map', { type: 'map', routes: true }],
  ['navigation_widgets.navigation_card', { type: 'link', actions: [{ url: '/devices' }] }],
  ['vertical_tank', { type: 'unsupported' }],
  ['gateway_widgets.attributes_card', { type: 'unsupported' }],
])('%s becomes %j', (type, widget) =>
  expect(openWidget(type, { datasources })).toMatchObject(widget),
);

test('a chart keeps its axes, drawings and thresholds', () => {
  const settings = { yAxisId: 'second', lineSettings: { step: true } };
  const chart = openWidget(
    'time_series_chart',
    {
      datasources: [source(key('flow', { color: '#f00', settings }))],
      settings: {
        yAxes: {
          second: { order: 1, position: 'right', max: { type: 'constant', value: 9 } },
          default: { order: 0, min: 0 },
        },
        thresholds: [
          { type: 'constant', value: 5, yAxisId: 'second' },
          { type: 'latestKey', latestKey: 'limit', latestKeyType: 'attribute' },
          { type: 'entity', entityAlias: 'Site', entityKey: 'most' },
        ],
      },
    },
    { entityAliases: { site: { alias: 'Site', filter: { type: 'stateEntity' } } } },
  );
  expect(chart).toMatchObject({
    axes: [{ min: 0 }, { right: true, max: 9 }],
    thresholds: [{ value: 5, axis: 1 }],
    keys: [
      { color: '#f00', draw: 'step', axis: 1 },
      { name: 'limit', type: 'attribute', role: 'threshold' },
    ],
    moreSources: [{ alias: 'site', keys: [{ name: 'most', role: 'threshold' }] }],
  });
});

test('an old chart has an axis for each unit, and for each key that asks', () => {
  const settings = { showSeparateAxis: true, axisPosition: 'right', fillLines: true };
  const keys = [key('a'), key('b', { settings }), key('c', { units: 'V' }), key('d')];
  expect(openWidget('charts.basic_timeseries', { datasources: [source(...keys)] })).toMatchObject({
    keys: [{ axis: 0 }, { axis: 1, draw: 'area' }, { axis: 2 }, { axis: 0 }],
    axes: [{}, { right: true }, {}],
  });
});

test('a gauge’s gradient becomes bands of its scale', () => {
  const settings = { minValue: -10, maxValue: 30, levelColors: ['#00f', '#f00'] };
  expect(openWidget('digital_gauges.digital_bar', { settings }).colorRanges).toEqual([
    { to: 10, color: '#00f' },
    { from: 10, color: '#f00' },
  ]);
});

test('a colour range with equal ends holds that value', () => {
  const valueColor = { type: 'range', rangeList: { range: [{ from: 1, to: 1, color: '#f00' }] } };
  const [{ from, to }] = openWidget('cards.value_card', { settings: { valueColor } }).colorRanges;
  expect([from, to > 1, to < 1.001]).toEqual([1, true, true]);
});

test('a tank that reads litres has its volume as its scale', () => {
  const liquidColor = { type: 'range', rangeList: [{ to: 20, color: '#f00' }] };
  const settings = { datasourceUnits: 'L', volumeUnits: 'm³', volumeConstant: 2, liquidColor };
  expect(openWidget('rectangle_tank', { settings })).toMatchObject({
    max: 2000,
    colorRanges: [{ to: 400 }],
  });
});

test('an entity table has its stock columns in front, and sorts by a key’s name', () => {
  const table = openWidget('cards.entities_table', {
    datasources: [source(key('flow', { label: 'Flow rate' }))],
    settings: { entitiesTitle: 'Pumps', displayEntityType: false, defaultSortOrder: '-Flow rate' },
  });
  expect(table).toMatchObject({
    title: 'Pumps',
    keys: [{ name: 'name', type: 'field' }, { name: 'flow' }],
    sortBy: '-flow',
  });
});

test.each([
  [{ alarmSearchStatus: 'ANY' }, { statuses: [] }],
  [{ alarmStatusList: ['UNACK'], searchPropagatedAlarms: false }, { ownAlarmsOnly: true }],
  [
    { alarmFilterConfig: { statusList: ['ACTIVE'], typeList: ['Leak'] } },
    { statuses: ['ACTIVE'], alarmTypes: ['Leak'], ownAlarmsOnly: true },
  ],
])('the alarm filter %j is kept', (config, filter) =>
  expect(openWidget('alarm_widgets.alarms_table', config)).toMatchObject(filter),
);

test('a count needs no entity', () => {
  const counted = { type: 'alarmCount', dataKeys: [key('count', { type: 'count' })] };
  expect(openWidget('alarm_count', { datasources: [counted] }).keys).toEqual([
    { name: 'count', type: 'alarmCount' },
  ]);
});

test('an old map finds its positions by their labels', () => {
  const map = openWidget('maps_v2.google_maps', {
    datasources: [source(key('a', { label: 'north' }), key('longitude'))],
    settings: { latKeyName: 'north', showLabel: false },
  });
  expect(map).toMatchObject({
    keys: [{ role: 'latitude' }, { role: 'longitude' }],
    label: { text: '' },
    omitted: [expect.stringContaining('tiles')],
  });
});

test('each layer of a map is a source, and x is the longitude on an image', () => {
  const range = [{ from: 5, color: '#f00' }];
  const layer = {
    dsType: 'entity',
    dsEntityAliasId: 'pumps',
    xKey: key('x'),
    yKey: key('y'),
    markerShape: { color: { type: 'range', rangeKey: key('flow'), range } },
    tooltip: { tagActions: [{ name: 'more', type: 'openDashboardState' }] },
  };
  const map = openWidget('image_map', { settings: { markers: [layer, layer] } });
  expect(map).toMatchObject({
    type: 'image-map',
    keys: [{ name: 'x', role: 'longitude' }, { name: 'y', role: 'latitude' }, { name: 'flow' }],
    moreSources: [{ alias: 'pumps' }],
    actions: [{ on: 'element', label: 'more' }],
    omitted: [],
  });
  const colors = [4, 5].map((flow) => run(map.colorFunction, 'data', { flow }));
  expect(colors).toEqual([undefined, '#f00']);
});

describe('controls', () => {
  const call = (method, constantValue) => ({
    action: 'EXECUTE_RPC',
    executeRpc: { method },
    valueToData: { type: 'CONSTANT', constantValue },
  });

  test('an old switch keeps its target, its methods and its parser', () => {
    const control = openWidget('control_widgets.switch_control', {
      targetDeviceAliasIds: ['pump'],
      settings: { setValueMethod: 'run', parseValueFunction: 'return data.on;' },
    });
    expect(control).toMatchObject({ alias: 'pump', readMethod: 'getValue', method: 'run' });
    expect(run(control.parse, 'data', '{"on":true}')).toBe(true);
  });

  test('a switch has a second command only if turning off needs one', () => {
    const switchOf = (onUpdateState, offUpdateState) =>
      openWidget('single_switch', { settings: { onUpdateState, offUpdateState } });
    const { method, sends, off } = switchOf(call('set', true), call('set', false));
    expect([method, sends, off]).toEqual(['set', undefined, undefined]);
    expect(switchOf(call('start', 1), call('stop', 'now'))).toMatchObject({
      method: 'start',
      sends: '1',
      off: { method: 'stop', sends: '"now"' },
    });
  });

  test('an indicator compares what its function gives', () => {
    const initialState = {
      action: 'GET_ATTRIBUTE',
      getAttribute: { key: 'door', scope: 'CLIENT_SCOPE' },
      dataToValue: { type: 'FUNCTION', dataToValueFunction: 'return data + 1', compareToValue: 3 },
    };
    const { keys, parse } = openWidget('status_widget', { settings: { initialState } });
    expect(keys).toEqual([{ name: 'door', type: 'client' }]);
    expect([1, 2].map((data) => run(parse, 'data', data))).toEqual([false, true]);
  });

  test('a button sends parameters that are not JSON as a string', () => {
    const settings = { methodName: 'say', methodParams: 'hello', oneWayElseTwoWay: false };
    expect(openWidget('control_widgets.rpcbutton', { settings })).toMatchObject({
      method: 'say',
      sends: '"hello"',
      twoWay: true,
    });
  });
});

test('a form saves where its type or its keys say', () => {
  const single = { datasources, settings: { maxValue: 5 } };
  expect(openWidget('input_widgets.update_shared_integer_attribute', single).keys).toEqual([
    { name: 'flow', type: 'shared', input: { type: 'integer', max: 5 } },
  ]);
  const settings = { dataKeyValueType: 'double', disabledOnDataKey: 'on' };
  const several = { datasources: [source(key('limit', { settings }))] };
  expect(openWidget('input_widgets.update_multiple_attributes', several).keys).toEqual([
    { name: 'limit', type: 'server', input: { type: 'number', enabledBy: 'on' } },
  ]);
});

test('labels stand on their picture, whose link stays inside its attribute', () => {
  const labels = [{ pattern: '${#0:1} l/s', x: 20, y: 40 }];
  const settings = { backgroundImageUrl: 'tb-image;/api/images/tenant/a"b.png', labels };
  const { text } = openWidget('cards.label_widget', { datasources, settings });
  expect(text).toContain('src="tb-image;/api/images/tenant/a&#34;b.png"');
  expect(text).toMatch(/left:20%;top:40%[^>]*>\$\{#0:1\} l\/s</);
});
