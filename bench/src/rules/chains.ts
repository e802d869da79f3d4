import type { Step } from './bench-tenant.js';

export interface Variant {
  readonly name: string;
  readonly steps?: readonly Step[];
  readonly alarms?: readonly object[];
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

/** The first is what the others are measured against. */
export const VARIANTS: readonly Variant[] = [
  { name: 'Default chain' },
  {
    name: 'With an alarm rule',
    alarms: [
      {
        alarmType: 'Hot',
        createRules: { MAJOR: rule('GREATER', 80) },
        clearRule: rule('LESS', 70),
      },
    ],
  },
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
  const script = (jsScript: string): Step[] => [[TRANSFORM, { jsScript }, 'Success']];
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
