import { pino } from 'pino';
import type { Settings } from './settings/settings.js';

/** Fields first, then a constant message. An error goes in the field `err`. */
export type Log = (fields: object, message: string) => void;

export abstract class Logger {
  abstract readonly debug: Log;
  abstract readonly info: Log;
  abstract readonly warn: Log;
  abstract readonly error: Log;
}

export function createLogger(level: Settings['THORNBILL_LOG_LEVEL'], serviceId: string): Logger {
  return pino({
    level,
    base: { service: serviceId },
    timestamp: pino.stdTimeFunctions.isoTime,
    formatters: { level: (label) => ({ level: label }) },
    // Database errors carry the statement's values, which are tenants' data and secrets.
    redact: {
      paths: ['err.parameters', 'err.driverError', 'err.detail', 'err.where'],
      remove: true,
    },
  });
}

/** A warning that can fire per message. Each text is logged once an interval, with how many were not. */
export function throttledWarning(logger: Logger, intervalMs = 5000): Log {
  const seen = new Map<string, { quietUntil: number; suppressed: number }>();
  return (fields, message) => {
    const last = seen.get(message);
    if (last !== undefined && Date.now() < last.quietUntil) {
      last.suppressed++;
      return;
    }
    seen.set(message, { quietUntil: Date.now() + intervalMs, suppressed: 0 });
    logger.warn(last?.suppressed ? { ...fields, suppressed: last.suppressed } : fields, message);
  };
}
