import { AccessDeniedError } from '../common/errors.js';
import type { Document } from '../common/table.js';

const SWITCHES = ['gateway', 'overwriteActivityTime'];
/** Gateways change it without raising the device's version, so an editor's copy may be stale. */
const LAST_GATEWAY = 'lastConnectedGateway';

export const isOn = (flag: unknown): boolean => flag === true || flag === 'true';

/**
 * The `additionalInfo` that a customer's save leaves on a device. Its members about gateways stay as
 * they are stored: they let a device create others, and have calls sent to any device of the tenant.
 */
export function keepingGatewayInfo(
  given: Document | null,
  stored: Document | null,
): Document | null {
  if (
    SWITCHES.some((key) => given?.[key] !== undefined && isOn(given[key]) !== isOn(stored?.[key]))
  )
    throw new AccessDeniedError();
  const isKept = ([key]: [string, unknown]): boolean =>
    key === LAST_GATEWAY || SWITCHES.includes(key);
  const members = [
    ...Object.entries(given ?? {}).filter((member) => !isKept(member)),
    ...Object.entries(stored ?? {}).filter(isKept),
  ];
  return given === null && members.length === 0 ? null : Object.fromEntries(members);
}
