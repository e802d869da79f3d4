import { StartupError } from '@thornbill/runtime';
import pg from 'pg';
import { QueryFailedError, QueryRunnerAlreadyReleasedError } from 'typeorm';

/** Connection, authorisation, missing database, rollback, resources, shutdown, system; read-only, idle, lock. */
const OUTAGE_STATES = /^(08|28|3D|40|53|57|58|25006|25P03|55P03|55000)/;
/** Cardinality, data, integrity, and a limit such as the size of an index row. */
const DATA_FAULT_STATES = /^(21|22|23|54)/;
/** The driver gives these no code. */
const LOST_CONNECTION =
  /^(Connection terminated|timeout exceeded when trying|timeout expired|Client has encountered|Client was closed|Query read timeout)/;
const CERTIFICATE_CODES = /CERT|^UNABLE_TO_VERIFY/;

export const DISK_FULL = "The database's disk is full";

const transportErrors = new WeakSet();

/** Makes an outage of whatever its socket reports. TLS alone has dozens of codes, and errors without one. */
export class OutageAwareClient extends pg.Client {
  constructor(config?: pg.ClientConfig) {
    super(config);
    this.connection.on('error', (error: Error) => transportErrors.add(error));
  }
}

function driverErrorOf(error: unknown): unknown {
  return error instanceof QueryFailedError ? error.driverError : error;
}

export function serverErrorOf(error: unknown): pg.DatabaseError | undefined {
  const cause = driverErrorOf(error);
  return cause instanceof pg.DatabaseError ? cause : undefined;
}

/** The same statement can be expected to work later. */
export function isOutage(error: unknown): boolean {
  // TypeORM releases a connection that breaks between two statements of a transaction.
  if (error instanceof QueryRunnerAlreadyReleasedError) return true;
  const state = serverErrorOf(error)?.code;
  if (state !== undefined) return OUTAGE_STATES.test(state);
  const cause = (driverErrorOf(error) ?? {}) as Partial<NodeJS.ErrnoException>;
  const { code = '', message = '' } = cause;
  return (
    transportErrors.has(cause) || /^E(?!RR_)[A-Z_]+$/.test(code) || LOST_CONNECTION.test(message)
  );
}

/** For a connection that must not be used. Whoever asked for it waits, as in any outage. */
export function outageError(message: string): Error {
  return Object.assign(new pg.DatabaseError(message, 0, 'error'), { code: '08004' });
}

/** The database refuses a value, and always will. */
export function isDataFault(error: unknown): boolean {
  return DATA_FAULT_STATES.test(serverErrorOf(error)?.code ?? '');
}

/** The name of the unique, foreign key or check constraint that a statement broke. */
export function brokenConstraintOf(error: unknown): string | undefined {
  return serverErrorOf(error)?.constraint;
}

/** Explains why a first connection to the server failed. */
export function connectionError(error: unknown): StartupError {
  const { message, code = '' } = error as NodeJS.ErrnoException;
  const advice = CERTIFICATE_CODES.test(code)
    ? '. Unlike in psql, sslmode=require means verify-full here: the certificate must name the ' +
      "host, and come from a known authority. Add the authority's PEM file as sslrootcert=<path>."
    : '';
  return new StartupError(
    `Cannot connect to the database of DATABASE_URL: ${message || code}${advice}`,
  );
}
