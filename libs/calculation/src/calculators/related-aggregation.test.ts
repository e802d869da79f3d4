import { NO_LIMITS } from '@thornbill/entities';
import { fieldConfiguration, sourcesOf } from '@thornbill/rules';
import { ResultWriter } from '../running/result-writer.js';
import { latest, toSeries } from '../testing/field-world.js';
import { RelatedAggregation } from './related-aggregation.js';

const configuration = fieldConfiguration.parse({
  type: 'RELATED_ENTITIES_AGGREGATION',
  relation: { direction: 'FROM', relationType: 'Contains' },
  deduplicationIntervalInSec: 3600,
  arguments: { x: latest('x') },
  metrics: { total: { function: 'SUM', input: { type: 'key', key: 'x' } } },
  output: toSeries(),
});
const place = {
  field: { definition: { id: 'own', configuration }, sources: sourcesOf(configuration) },
  member: { entityId: { id: 'building' } },
  terms: { limits: NO_LIMITS, disabledFeatures: [] },
  receivedUs: 1,
};
const toolbox = {
  related: { within: async () => [{ id: 'meter' }] },
  stored: { latest: async () => ({ ts: 1, value: 1 }) },
};
const from = (...fieldIds) => ({ kind: 'values', change: { kind: 'series', cause: { fieldIds } } });
const TIMER = { kind: 'timer' };

test.each([
  ['the fields of the changes that waited for it', [from('a'), from('a', 'b'), TIMER], ['a,b,own']],
  [
    "no other field, if a device's reading waited too",
    [from('a'), from(), from('b'), TIMER],
    ['own'],
  ],
  ['nothing that an earlier timer took', [from('a'), TIMER, from('b'), TIMER], ['a,own', 'b,own']],
])("a timer's result stems from %s", async (_, events, expected) => {
  const lineages = [];
  const results = new ResultWriter({
    saveSeries: ({ cause }, done) => (lineages.push(cause.fieldIds.join()), done()),
  });
  const calculator = await RelatedAggregation.compile(configuration, toolbox);
  let memory = { calculatedAt: Date.now(), unstored: [] };
  for (const event of events) {
    const calculation = { ...place, event, memory };
    const outcome = await calculator.calculate(calculation);
    memory = outcome.memory ?? memory;
    if (outcome.result) await results.write(outcome.result, calculation);
  }
  expect(lineages).toEqual(expected);
});
