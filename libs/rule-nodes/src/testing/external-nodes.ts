import { OutboundGuard } from '@thornbill/outbound';
import { readSettings } from '@thornbill/runtime';
import { randomUUID } from 'node:crypto';
import { message, startNode } from './test-node.js';

const running = [];

/** An external node that may reach loopback, where every name leads. */
export async function externalNode(name: string, configuration, environment = {}) {
  const settings = readSettings({ THORNBILL_OUTBOUND_ALLOW: '127.0.0.1', ...environment });
  const guard = new OutboundGuard(settings);
  guard.resolver.resolve = guard.resolveListed = async () => [{ address: '127.0.0.1', family: 4 }];
  const use = (service) => (service === OutboundGuard ? guard : settings);
  const node = await startNode(name, configuration, {
    use,
    tenantId: randomUUID(),
    nodeId: randomUUID(),
    serviceId: 'engine',
  });
  running.push(node);
  return { ...node, send: (body = {}, metadata = {}) => node.run(message(body, { metadata })) };
}

export const stopExternalNodes = () => Promise.all(running.splice(0).map((node) => node.stop()));
