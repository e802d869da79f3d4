import { HttpException } from '@nestjs/common';
import { isDataFault, isOutage } from '@thornbill/database';
import {
  AccessDeniedError,
  LockedOutError,
  NotFoundError,
  ProofNeededError,
  QuotaError,
  StaleVersionError,
  TooManyAttemptsError,
} from '@thornbill/entities';
import { BadFieldsError, BadInputError, QuotaSpentError, TooLargeError } from '@thornbill/model';
import { ChannelError } from '@thornbill/notifications';
import { MailError } from '@thornbill/outbound';
import { NoRoomForBodyError, TimeoutError } from '@thornbill/runtime';

/** ThingsBoard's `errorCode`s. */
export const ErrorCode = {
  general: 2,
  authentication: 10,
  tokenExpired: 11,
  credentialsExpired: 15,
  permissionDenied: 20,
  badRequest: 31,
  notFound: 32,
  tooManyRequests: 33,
  versionConflict: 35,
  entitiesLimit: 41,
  passwordViolation: 45,
  database: 46,
} as const;

/** An answer that is not a success. Its message is shown to the caller. */
export class ApiError extends Error {
  constructor(
    readonly status: number,
    readonly errorCode: number,
    message: string,
    /** More fields for the body. */
    readonly details: object = {},
  ) {
    super(message);
  }
}

export function unauthenticated(message: string): ApiError {
  return new ApiError(401, ErrorCode.authentication, message);
}

export function toApiError(error: unknown): ApiError {
  if (error instanceof ApiError) return error;
  if (error instanceof LockedOutError) return unauthenticated(error.message);
  if (error instanceof ProofNeededError)
    return new ApiError(403, ErrorCode.permissionDenied, error.message, { needsCode: true });
  if (error instanceof QuotaSpentError || error instanceof TooManyAttemptsError)
    return new ApiError(429, ErrorCode.tooManyRequests, error.message);
  if (error instanceof TooLargeError) return new ApiError(413, ErrorCode.badRequest, error.message);
  if (error instanceof BadFieldsError)
    return new ApiError(400, ErrorCode.badRequest, error.message, { fields: error.fields });
  if (error instanceof BadInputError) return new ApiError(400, ErrorCode.badRequest, error.message);
  if (error instanceof NotFoundError) return new ApiError(404, ErrorCode.notFound, error.message);
  if (error instanceof AccessDeniedError) {
    return new ApiError(403, ErrorCode.permissionDenied, error.message);
  }
  if (error instanceof QuotaError) {
    const { message, entityType, limit } = error;
    return new ApiError(403, ErrorCode.entitiesLimit, message, { entityType, limit });
  }
  if (error instanceof StaleVersionError) {
    return new ApiError(409, ErrorCode.versionConflict, error.message);
  }
  if (error instanceof NoRoomForBodyError)
    return new ApiError(503, ErrorCode.general, error.message);
  if (error instanceof MailError || error instanceof ChannelError)
    return new ApiError(502, ErrorCode.general, error.message);
  if (error instanceof HttpException && error.getStatus() < 500) {
    const status = error.getStatus();
    const errorCode = status === 404 ? ErrorCode.notFound : ErrorCode.badRequest;
    return new ApiError(status, errorCode, error.message);
  }
  if (isOutage(error) || error instanceof TimeoutError) {
    return new ApiError(503, ErrorCode.database, 'The database is unavailable. Try again');
  }
  if (isDataFault(error)) {
    const message = 'A value cannot be stored, or refers to something that was just deleted';
    return new ApiError(400, ErrorCode.badRequest, message);
  }
  return new ApiError(500, ErrorCode.general, 'Internal server error');
}
