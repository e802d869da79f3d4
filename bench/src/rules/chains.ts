import type { Step } from './bench-tenant.js';

export interface Variant {
  readonly name: string;
  readonly steps?: readonly Step[];
  /** The profile's own, which the "device profile" node runs. */
  readonly alarms?: readonly object[];
  /** The configuration of a calculated field on the profile. */
  readonly field?: object;
  /** Whether the chain takes `ALARM_UPDATED` messages to a node. */
  readonly followsAlarms?: boolean;
}

export const ATTRIBUTES = { threshold: 80, site: 'north' };

const TRANSFORM = 'transform.TbTransformMsgNode';

/** Every reading passes, and keeps its three keys, so that each variant stores the same. */
export function filterAndTransform(scriptLang: 'JS' | 'TBEL'): Step[] {
  const script = (text: string): object => ({ scriptLang, jsScript: text, tbelScript: text });
  const toFahrenheit = `msg.temperature = Math.round(msg.temperature * 180.0 + 3200.0) / 100.0;
    return {msg: msg, metadata: metadata, msgType: msgType};`;
  return [
    ['filter.TbJsFilterNode', script('return msg.temperature > -273.0;'), 'True'],
    [TRANSFORM, script(toFahrenheit), 'Success'],
  ];
}

function rule(operation: string, defaultValue: number): object {
  const predicate = { type: 'NUMERIC', operation, value: { defaultValue } };
  const key = { type: 'TIME_SERIES', key: 'temperature' };
  return { condition: { condition: [{ key, valueType: 'NUMERIC', predicate }] } };
}

const TEMPERATURE = { x: { refEntityKey: { key: 'temperature', type: 'TS_LATEST' } } };

function alarmField(threshold: number): object {
  const comparing = (operation: string, staticValue: number): object => {
    const predicates = [{ type: 'NUMERIC', operation, value: { staticValue } }];
    const filters = [{ argument: 'x', valueType: 'NUMERIC', predicates }];
    return {
      condition: { type: 'SIMPLE', expression: { type: 'SIMPLE', filters } },
      alarmDetails: 'It is ${x}',
    };
  };
  const createRules = { MAJOR: comparing('GREATER', threshold) };
  return {
    type: 'ALARM',
    arguments: TEMPERATURE,
    createRules,
    clearRule: comparing('LESS', threshold - 10),
  };
}

export const ALWAYS_IN_ALARM = alarmField(-100);

const profileAlarm = (threshold: number): object => ({
  alarmType: `Over ${threshold}`,
  createRules: { MAJOR: rule('GREATER', threshold) },
  clearRule: rule('LESS', threshold - 10),
});

const IMMEDIATE = {
  type: 'IMMEDIATE',
  saveTimeSeries: true,
  saveLatest: true,
  sendWsUpdate: true,
  processCfs: true,
};

/** The first is what the others are measured against. */
export const VARIANTS: readonly Variant[] = [
  { name: 'Default chain' },
  {
    name: 'A simple calculated field',
    field: {
      type: 'SIMPLE',
      arguments: TEMPERATURE,
      expression: 'x * 1.8 + 32',
      useLatestTs: true,
      output: {
        type: 'TIME_SERIES',
        name: 'fahrenheit',
        decimalsByDefault: 2,
        strategy: IMMEDIATE,
      },
    },
  },
  { name: 'An alarm rule at rest', field: alarmField(80) },
  { name: 'An alarm rule with all in alarm', field: ALWAYS_IN_ALARM },
  { name: 'And a chain that follows each update', field: ALWAYS_IN_ALARM, followsAlarms: true },
  { name: 'An older alarm rule at rest', alarms: [profileAlarm(80)] },
  { name: 'An older alarm rule with all in alarm', alarms: [profileAlarm(-100)] },
  { name: 'TBEL filter and transform', steps: filterAndTransform('TBEL') },
  { name: 'The same in JavaScript', steps: filterAndTransform('JS') },
  {
    name: 'Attribute enrichment',
    steps: [
      [
        'metadata.TbGetAttributesNode',
        { serverAttributeNames: Object.keys(ATTRIBUTES), tellFailureIfAbsent: true },
        'Success',
      ],
    ],
  },
];

export function hostileVariants(hangingUrl: string): Variant[] {
  const script = (body: string): Step[] => [
    [TRANSFORM, { jsScript: `${body} return {msg: msg};` }, 'Success'],
  ];
  const call = { restEndpointUrlPattern: hangingUrl, requestMethod: 'POST' };
  return [
    { name: 'an endless loop', steps: script('for (;;) {}') },
    {
      name: 'a memory bomb',
      steps: script("var all = []; for (;;) all.push('x'.repeat(1e6) + all.length);"),
    },
    { name: 'a hanging endpoint', steps: [['rest.TbRestApiCallNode', call, 'Success']] },
  ];
}
