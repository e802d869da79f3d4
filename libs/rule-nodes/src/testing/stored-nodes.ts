import { claimFence } from '@thornbill/database';
import { DeviceService, systemScope, tenantScope, TenantService } from '@thornbill/entities';
import { UsageCounter } from '@thornbill/queue';
import { RuleChainService } from '@thornbill/rules';
import { openTestDomain } from '@thornbill/rules/testing';
import { Scripts } from '@thornbill/scripting';
import { randomUUID } from 'node:crypto';
import { catalogue, message, nodeType, startNode } from './test-node.js';

/** Nodes of one tenant, on the real entity services and database. Scripts are TBEL. */
export async function openStoredNodes() {
  const entities = await openTestDomain([], catalogue);
  const { get, database } = entities;
  const { id: tenantId } = await get(TenantService).save(systemScope('test'), {
    title: 'Tenant',
    tenantProfileId: null,
  });
  const scope = tenantScope(tenantId);
  const scripts = new Scripts(undefined, get(UsageCounter));
  const services = new Map([[Scripts, scripts]]);
  const use = (service) => services.get(service) ?? get(service);

  /** A node, and a new device whose messages it gets. */
  async function node(name: string, configuration = {}, deviceFields = {}) {
    const chains = get(RuleChainService);
    const chain = await chains.createFromTemplate(scope, name);
    const graph = {
      firstNodeIndex: 0,
      connections: [],
      nodes: [{ name, type: nodeType(name), configuration, configurationVersion: 0 }],
    };
    const [{ id: nodeId }] = (await chains.saveMetadata(scope, { id: chain.id }, graph)).nodes;
    const { id } = await get(DeviceService).save(scope, { name: randomUUID(), ...deviceFields });
    const originator = { entityType: 'DEVICE', id };
    const [emitted, tenant] = [[], { disabledFeatures: [] }];
    const emit = async (output, { labels }) => void emitted.push({ ...output, label: labels[0] });
    const emitIn = (transaction, output, outcome) =>
      transaction.afterCommit(() => emit(output, outcome));
    const linked = new Set();
    const isLinked = (label) => linked.has(label);
    const context = {
      nodeId,
      chainId: chain.id,
      tenantId,
      scope,
      tenant,
      use,
      emit,
      emitIn,
      isLinked,
      // All that it emits is recorded.
      isDebugged: () => true,
    };
    const timers = [];
    /** Another partition that feeds the node. */
    const newOrigin = async (name = randomUUID()) => ({
      queueName: 'Main',
      fence: await claimFence(database, name),
      isOwned: () => true,
      onTimers: (added) => timers.push(...added),
    });
    let running, origin;
    /** As after a crash or a move: nothing in memory, and a new owner of the partition. */
    const restart = async () => {
      origin = await newOrigin(nodeId);
      running = await startNode(name, configuration, context);
    };
    await restart();
    const reading = (body, fields = {}) => message(body, { tenantId, originator, ...fields });
    const run = (input) => running.run(input, origin);
    const runFrom = (other, input) => running.run(input, other);
    const send = (body = {}, fields = {}) => run(reading(body, fields));
    return {
      originator,
      owner: { tenantId, entityId: id },
      tenant,
      emitted,
      linked,
      timers,
      newOrigin,
      runFrom,
      reading,
      run,
      send,
      restart,
      context,
      waitsFor: () => running.waitsFor(),
    };
  }

  return { ...entities, tenantId, scope, services, node };
}

export const at = (ts) => ({ metadata: { ts: String(ts) } });

export async function inOrder(inputs, run) {
  const outputs = [];
  for (const input of inputs) outputs.push(await run(input));
  return outputs;
}
