import { eventually, platform } from './index.js';
import { deviceWithChain, SAVE_SERIES, upload } from './rule-chains.js';

export const tbel = (tbelScript: string) => ({ scriptLang: 'TBEL', tbelScript });
export const TRANSFORM = 'transform.TbTransformMsgNode';

/**
 * Sends telemetry through `nodes`, and gives what leaves the last of them by each label, as `{label, msg, metadata, msgType}`.
 * Each output is stored under a key of its own, so this shows durable results only.
 */
export async function outputsOf(tenant, nodes, links, labels: string[], bodies, count = 1) {
  const last = Object.keys(nodes).at(-1);
  const taps = labels.map((label) => {
    const script = `var out = {}; out["out" + Math.random()] = {label: "${label}", msg: msg, metadata: metadata, msgType: msgType};
                    return {msg: out, msgType: "POST_TELEMETRY_REQUEST"};`;
    return [`tap ${label}`, [TRANSFORM, tbel(script)]];
  });
  const tapLinks = labels.flatMap((label) => [
    [last, label, `tap ${label}`],
    [`tap ${label}`, 'Success', 'save'],
  ]);
  const device = await deviceWithChain(
    tenant,
    { ...nodes, ...Object.fromEntries(taps), save: [SAVE_SERIES] },
    [...links, ...tapLinks],
  );
  await upload(platform.httpUrl, device, bodies);
  return eventually(async () => {
    const outputs = Object.values(await tenant.latest(device.id));
    expect(outputs).toHaveLength(count);
    return outputs.sort((a, b) => (JSON.stringify(a) < JSON.stringify(b) ? -1 : 1));
  });
}

/**
 * Puts one node behind `/api/rule-engine`. `send` gives it a message of a new device, and resolves
 * with what leaves it, as `{label, msg, metadata}`.
 */
export async function probe(tenant, type, configuration, labels = ['Success', 'Failure']) {
  const entry =
    'metadata.putAll(msg.metadata); {msg: msg.msg, metadata: metadata, msgType: msg.type}';
  const taps = labels.map((label) => [
    label,
    [TRANSFORM, tbel(`{msg: {label: "${label}", msg: msg, metadata: metadata}}`)],
  ]);
  const nodes = {
    calls: ['filter.TbMsgTypeFilterNode', { messageTypes: ['REST_API_REQUEST'] }],
    entry: [TRANSFORM, tbel(entry)],
    node: [type, configuration, { configurationVersion: 9, debugSettings: { allEnabled: true } }],
    ...Object.fromEntries(taps),
    reply: ['rest.TbSendRestApiCallReplyNode'],
  };
  const device = await deviceWithChain(tenant, nodes, [
    ['calls', 'True', 'entry'],
    ['entry', 'Success', 'node'],
    ...labels.flatMap((label) => [
      ['node', label, label],
      [label, 'Success', 'reply'],
    ]),
  ]);
  const send = (msg = {}, metadata = {}, messageType = 'TEST') =>
    tenant.post(`/api/rule-engine/DEVICE/${device.id}/25000`, { msg, metadata, type: messageType });
  return { ...device, send };
}
