export const STATE_TIME_KEYS = [
  'lastConnectTime',
  'lastDisconnectTime',
  'lastActivityTime',
  'inactivityAlarmTime',
] as const;

/** The server attributes in which the platform keeps a device's state. */
export const STATE_KEYS = ['active', ...STATE_TIME_KEYS] as const;
