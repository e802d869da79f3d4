import {
  type Device,
  type GatewayUplink,
  JSON_FORMAT,
  type PayloadFormat,
} from '@thornbill/transport-common';

export const ME = 'v1/devices/me';
export const GATEWAY = 'v1/gateway';

/** One spelling of the device topics. A request is answered in its own. */
export interface Family {
  readonly telemetry: string;
  readonly attributes: string;
  readonly attributeRequest: string;
  readonly attributeResponse: string;
  readonly rpcRequest: string;
  readonly rpcResponse: string;
  uplink(device: Device): PayloadFormat;
  downlink(device: Device): PayloadFormat;
}

export const V1: Family = {
  telemetry: `${ME}/telemetry`,
  attributes: `${ME}/attributes`,
  attributeRequest: `${ME}/attributes/request/`,
  attributeResponse: `${ME}/attributes/response/`,
  rpcRequest: `${ME}/rpc/request/`,
  rpcResponse: `${ME}/rpc/response/`,
  uplink: ({ formats }) => formats.uplink,
  downlink: ({ formats }) => formats.v1Downlink,
};

function v2(suffix: string, uplink: Family['uplink'], downlink = uplink): Family {
  return {
    telemetry: `v2/t${suffix}`,
    attributes: `v2/a${suffix}`,
    attributeRequest: `v2/a/req${suffix}/`,
    attributeResponse: `v2/a/res${suffix}/`,
    rpcRequest: `v2/r/req${suffix}/`,
    rpcResponse: `v2/r/res${suffix}/`,
    uplink,
    downlink,
  };
}

export const FAMILIES: readonly Family[] = [
  V1,
  v2(
    '',
    ({ formats }) => formats.uplink,
    ({ formats }) => formats.downlink,
  ),
  v2('/j', () => JSON_FORMAT),
  v2('/p', ({ formats }) => formats.protobuf),
];

export const GATEWAY_UPLINKS = new Map<string, GatewayUplink>([
  [`${GATEWAY}/connect`, 'gatewayConnect'],
  [`${GATEWAY}/disconnect`, 'gatewayDisconnect'],
  [`${GATEWAY}/telemetry`, 'gatewayTelemetry'],
  [`${GATEWAY}/attributes`, 'gatewayAttributes'],
  [`${GATEWAY}/claim`, 'gatewayClaim'],
  [`${GATEWAY}/attributes/request`, 'gatewayAttributeRequest'],
  [`${GATEWAY}/rpc`, 'gatewayRpcReply'],
]);

/** `+` is one level that is not empty, and a closing `#` is any rest, or none. */
export function matchesFilter(filter: string, topic: string): boolean {
  const [wanted, levels] = [filter.split('/'), topic.split('/')];
  const isOpenEnded = wanted.at(-1) === '#';
  if (isOpenEnded) wanted.pop();
  return (
    (isOpenEnded || levels.length === wanted.length) &&
    wanted.every((level, index) =>
      level === '+' ? Boolean(levels[index]) : level === levels[index],
    )
  );
}
