import { BadInputError, type EntityType } from '@thornbill/model';

export class AccessDeniedError extends Error {
  constructor(message = "You don't have permission to perform this operation!") {
    super(message);
  }
}

export class NotFoundError extends Error {
  constructor(message = "Requested item wasn't found!") {
    super(message);
  }
}

export class StaleVersionError extends Error {
  constructor(label: string) {
    super(`${label} was already changed by someone else`);
  }
}

export class TooManyAttemptsError extends Error {}

export class QuotaError extends Error {
  constructor(
    label: string,
    readonly entityType: EntityType,
    readonly limit: number,
  ) {
    super(`${label}s limit reached`);
  }
}

/** Whether the caller brought the error about, so that its message is theirs to read. */
export function isRefusal(error: unknown): error is Error {
  return [
    BadInputError,
    AccessDeniedError,
    NotFoundError,
    StaleVersionError,
    TooManyAttemptsError,
    QuotaError,
  ].some((type) => error instanceof type);
}
