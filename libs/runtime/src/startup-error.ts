/** A reason not to start that the operator can fix. It is printed without a stack. */
export class StartupError extends Error {}

/** Says why a listener could not bind, and which settings change that. */
export function bindError(cause: Error, address: string, settingNames: string): StartupError {
  const { code } = cause as NodeJS.ErrnoException;
  const reason = code === 'EADDRINUSE' ? 'the port is in use' : cause.message;
  return new StartupError(`Cannot listen on ${address}: ${reason}. See ${settingNames}.`, {
    cause,
  });
}
