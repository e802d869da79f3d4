import { toError } from '@thornbill/model';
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

export const DISK_FULL = "The database's disk is full";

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
  const { code, message } = (driverErrorOf(error) ?? {}) as Partial<NodeJS.ErrnoException>;
  return /^E(?!RR_)[A-Z_]+$/.test(code ?? '') || LOST_CONNECTION.test(message ?? '');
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
  const { message, code } = toError(error) as NodeJS.ErrnoException;
  return new StartupError(
    `Cannot connect to the database of DATABASE_URL: ${message || String(code)}`,
  );
}
