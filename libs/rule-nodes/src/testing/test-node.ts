import { NodeCatalogue } from '@thornbill/rule-engine';
import { nextReceiveTimeUs } from '@thornbill/runtime';
import { randomUUID } from 'node:crypto';
import { RULE_NODES } from '../index.js';

export const catalogue = new NodeCatalogue(RULE_NODES);
export const nodeType = (name: string) => `org.thingsboard.rule.engine.${name}`;

export function message(body: unknown = {}, fields = {}) {
  return {
    id: randomUUID(),
    originator: { entityType: 'DEVICE', id: randomUUID() },
    type: 'POST_TELEMETRY_REQUEST',
    ts: Date.now(),
    receivedUs: nextReceiveTimeUs(),
    metadata: {},
    data: JSON.stringify(body),
    ...fields,
  };
}

/** A node with its defaults under `configuration`. `run` gives its outcome as the engine would see it. */
export async function startNode(name: string, configuration, context) {
  const { type, defaultConfiguration, configurationVersion } = catalogue
    .all()
    .find((each) => each.type === nodeType(name));
  const node = catalogue.create(
    { type, configurationVersion, configuration: { ...defaultConfiguration, ...configuration } },
    context,
  );
  await node.start?.();
  const run = async (input, origin?) => {
    const outcome = await (async () => node.onMessage(input, origin))().catch((error) => ({
      labels: ['Failure'],
      error,
    }));
    const output = outcome.message ?? input;
    return { ...outcome, ...output, label: outcome.labels[0], error: outcome.error?.message };
  };
  return { run, waitsFor: () => node.waitsFor, stop: () => node.stop?.() };
}
