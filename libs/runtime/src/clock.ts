let lastUs = 0;

/** The time in microseconds, higher on every call: it orders writes made within one millisecond. */
export function nextReceiveTimeUs(): number {
  lastUs = Math.max(lastUs + 1, Date.now() * 1000);
  return lastUs;
}
