import fc from 'fast-check';
import { checkWidget } from '../configuration.js';
import { frame } from '../dashboard.js';
import { key, layout, open, source, stock } from './testing/documents.js';
import { translate } from './translate.js';

/** One of each family. */
const TYPES = `charts.basic_timeseries state_chart range_chart pie bars cards.markdown_card
  cards.html_value_card html_container cards.label_widget label_card cards.dashboard_state_widget
  cards.aggregated_value_card cards.value_card cards.attributes_card wind_speed_and_direction
  temperature_gauge digital_gauges.lcd_gauge progress_bar battery_level signal_strength
  rectangle_tank cards.entities_table cards.entities_hierarchy cards.timeseries_table
  alarm_widgets.alarms_table maps_v2.openstreetmap maps_v2.image_map map image_map
  control_widgets.round_switch single_switch control_widgets.led_indicator status_widget
  control_widgets.knob_control slider value_stepper control_widgets.rpcbutton
  control_widgets.update_attributes command_button input_widgets.update_multiple_attributes
  input_widgets.update_server_location_attribute input_widgets.update_double_timeseries
  navigation_widgets.navigation_card navigation_widgets.navigation_cards two_segment_button
  cards.qr_code`.split(/\s+/);

const timewindow = {
  selectedTab: 1,
  history: { historyType: 1, interval: 1000, fixedTimewindow: { startTimeMs: 1, endTimeMs: 2 } },
  realtime: { timewindowMs: 60_000 },
};
const ranges = { type: 'range', rangeList: [{ from: 1, to: 2, color: '#f00' }] };
const send = {
  executeRpc: { method: 'set', requestTimeout: 5 },
  valueToData: { type: 'CONSTANT' },
};
const flow = key('flow', { decimals: 1, units: 'l', settings: { selectOptions: [{ value: 1 }] } });
const config = {
  title: 'Flow',
  decimals: 1,
  timewindow,
  useDashboardTimewindow: false,
  datasources: [{ ...source(flow), latestDataKeys: [flow] }],
  alarmSource: source(flow),
  targetDevice: { type: 'device', deviceId: '1' },
  actions: { rowClick: [{ name: 'Open', type: 'openDashboardState', setEntityId: true }] },
  settings: {
    ...{ minValue: 0, maxValue: 9, levelColors: ['#00f', '#f00'], valueColor: ranges },
    ...{ datasourceUnits: 'L', volumeUnits: 'm³', volumeConstant: 5, liquidColor: ranges },
    ...{ yAxes: { default: { min: 0 } }, thresholds: [{ type: 'constant', value: 1 }] },
    ...{ useDefaultCenterPosition: true, defaultCenterPosition: [1, 2], defaultZoomLevel: 3 },
    ...{ initialState: { defaultValue: 1 }, onUpdateState: send, appearance: { valueStep: 1 } },
    ...{ defaultPageSize: 10, fieldsInRow: 2, states: [{ value: 1, label: 'On' }] },
    markers: [{ dsType: 'entity', xKey: flow, label: { show: true, pattern: 'x' } }],
    labels: [{ pattern: 'x', x: 1, font: { size: 1 } }],
  },
};

const documentOf = (type) => ({
  timewindow,
  widgets: { a: stock(type, config), b: stock(type) },
  entityAliases: { pumps: { alias: 'Pumps', filter: { type: 'entityType' } } },
  filters: { f: { keyFilters: [{ predicates: [{ keyFilterPredicate: { type: 'COMPLEX' } }] }] } },
  states: {
    home: {
      layouts: {
        main: layout({ a: [0, 0, 8, 4, { mobileHeight: 2 }], b: [8, 0, 8, 4] }, { columns: 24 }),
        right: layout({ a: [0, 0, 8, 4] }),
      },
    },
  },
});

function slotsOf(json) {
  if (typeof json !== 'object' || json === null) return [];
  return Object.keys(json).flatMap((name) => [[json, name], ...slotsOf(json[name])]);
}

const overlap = ({ place: a }, { place: b }) =>
  a.x < b.x + b.w && b.x < a.x + a.w && a.y < b.y + b.h && b.y < a.y + a.h;

function faultsOf({ widgets, ...dashboard }) {
  const faults = widgets.map(checkWidget).filter((each) => typeof each === 'string');
  if (!frame.safeParse(dashboard).success) faults.push('The frame is malformed');
  for (const [index, widget] of widgets.entries()) {
    const { columns } = dashboard.states.find(({ id }) => id === widget.state);
    if (widget.place.x + widget.place.w > columns) faults.push('A widget sticks out');
    for (const other of widgets.slice(0, index))
      if (other.id === widget.id || (other.state === widget.state && overlap(other, widget)))
        faults.push('Two widgets collide');
  }
  return faults;
}

test('any change to a document still gives a valid dashboard', () => {
  const odd = fc.constantFrom(null, -1, 0, 0.4, 1e308, -1e308, '1e999', '', 'constructor', [null]);
  const changes = fc.array(fc.tuple(fc.nat(), fc.oneof(odd, fc.jsonValue({ maxDepth: 2 }))), {
    maxLength: 25,
    size: 'max',
  });
  fc.assert(
    fc.property(fc.constantFrom(...TYPES), changes, (type, picked) => {
      const document = JSON.parse(JSON.stringify(documentOf(type)));
      const slots = slotsOf(document);
      for (const [at, value] of picked) {
        const [holder, name] = slots[at % slots.length];
        holder[name] = value;
      }
      expect(faultsOf(translate(document).dashboard)).toEqual([]);
    }),
    { seed: 1, numRuns: 1500 },
  );
});

test('nesting that would overflow the stack is cut', () => {
  let deep = {};
  for (let depth = 0; depth < 50_000; depth++)
    deep = { keyFilterPredicate: { type: 'COMPLEX', predicates: [deep] } };
  const { aliases, filters, widgets } = open({
    entityAliases: { x: { filter: { type: 'entityType', deep } } },
    filters: { f: { keyFilters: [{ predicates: [deep] }] } },
    widgets: { a: stock('control_widgets.rpcbutton', { settings: { methodParams: deep } }) },
  });
  expect(JSON.stringify([aliases, filters, widgets]).length).toBeLessThan(5000);
});

test('repeating widgets in many states stops at the limit, and says so', () => {
  const state = { layouts: { main: layout({ a: [0, 0, 1, 1] }) } };
  const { dashboard, omissions } = translate({
    widgets: { a: stock('pie') },
    states: { ...Array(2001).fill(state) },
  });
  expect(dashboard.widgets).toHaveLength(2000);
  expect(omissions).toEqual([{ where: '2000', what: expect.stringContaining('no more room') }]);
});
